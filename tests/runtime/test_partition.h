/* The test device's SM partitions. Each is a word with a bit for each SM, from malloc. */
#ifndef TESTS_RUNTIME_TEST_PARTITION_H
#define TESTS_RUNTIME_TEST_PARTITION_H

#include "node/device.h"

covey_status test_partition_split(int ordinal, bool keeps_clusters, struct device_split *split);
covey_status test_partition_create(int ordinal, const struct device_split *split,
                                   const bool groups[MAX_SM_GROUPS], void **partition);

/* NULL is the whole device. */
uint64_t test_partition_sms(const void *partition);

#endif
