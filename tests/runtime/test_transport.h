/* A device transport between the ranks of one host that blocks as NCCL does: a send or a receive
 * returns only once the peer has made the matching call. It moves the memory of test devices. */
#ifndef TESTS_RUNTIME_TEST_TRANSPORT_H
#define TESTS_RUNTIME_TEST_TRANSPORT_H

#include "cluster/transport.h"

extern const struct device_transport test_transport;

/* The same as `sound`, which there is one of at a time, except that on this rank call number
 * `failing` fails without reaching it: 0 is the join, and the moves follow. -1 is none. */
const struct device_transport *faulty_transport(const struct device_transport *sound, int failing);

#endif
