/* Sharing a GPU, in a build whose CUDA is too old for it. */
#include "base/status.h"
#include "cuda/sharing.h"

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static covey_status refuse(void)
{
    return FAIL(COVEY_ERROR_DEVICE, "that needs Covey to be built with CUDA 12.8 or later");
}

bool cuda_has_gates(int ordinal)
{
    return false;
}

covey_status cuda_gate(void *stream, const void *word)
{
    return refuse();
}

covey_status cuda_write(void *stream, uint64_t *word, uint64_t value)
{
    return refuse();
}

covey_status cuda_stream_locate(void *stream, int *ordinal)
{
    return refuse();
}

covey_status cuda_split(int ordinal, bool keeps_clusters, struct device_split *split)
{
    return refuse();
}

covey_status cuda_partition_create(int ordinal, const struct device_split *split,
                                   const bool groups[MAX_SM_GROUPS], void **partition)
{
    return refuse();
}

void cuda_partition_destroy(void *partition)
{
}

covey_status cuda_partition_stream(void *partition, int priority, void **stream)
{
    return refuse();
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
