/* Makes one of the library's allocations fail: of heap, pages, threads, pooled objects or device
 * memory. The linker sends those calls here. */
#ifndef TESTS_FAULTS_SCARCITY_H
#define TESTS_FAULTS_SCARCITY_H

#include "node/device.h"

/* Lets so many succeed first. With -1 none fails. */
void scarcity_arm(long count);
bool scarcity_has_struck(void);
/* Between calls: what is left of this thread's reservations no longer counts. */
void scarcity_forget(void);

/* The test device's, whose allocations count too. */
const struct device_driver *scarce_driver(void);

#endif
