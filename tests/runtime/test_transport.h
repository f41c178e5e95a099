/* A device transport between the ranks of one host that blocks as NCCL does: a send or a receive
 * returns only once the peer has made the matching call. It moves the memory of test devices. */
#ifndef TESTS_RUNTIME_TEST_TRANSPORT_H
#define TESTS_RUNTIME_TEST_TRANSPORT_H

#include "cluster/transport.h"

extern const struct device_transport test_transport;

/* While set, joining fails. */
void test_transport_break(bool is_broken);

#endif
