/* Groups are runs of SMs, in order. */
#include "runtime/test_partition.h"
#include "runtime/test_device.h"

#include <stdlib.h>

covey_status test_partition_split(int ordinal, bool keeps_clusters, struct device_split *split)
{
    (void)ordinal;
    int size = keeps_clusters ? 8 : 2;
    *split = (struct device_split){malloc(1), TEST_DEVICE_SMS / size, size, TEST_DEVICE_SMS % size};
    return COVEY_OK;
}

covey_status test_partition_create(int ordinal, const struct device_split *split,
                                   const bool groups[MAX_SM_GROUPS], void **partition)
{
    (void)ordinal;
    test_device_pass_gates();
    uint64_t *sms = calloc(1, sizeof *sms);
    for (int sm = 0; sms && sm < TEST_DEVICE_SMS; sm++)
        *sms |= (uint64_t)groups[sm / split->group_sms] << sm;
    *partition = sms;
    return sms ? COVEY_OK : COVEY_ERROR_MEMORY;
}

uint64_t test_partition_sms(const void *partition)
{
    return partition ? *(const uint64_t *)partition : ((uint64_t)1 << TEST_DEVICE_SMS) - 1;
}
