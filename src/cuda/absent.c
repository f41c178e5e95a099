/* The CUDA driver of a build without CUDA. */
#include "base/status.h"
#include "cuda/driver.h"
#include "cuda/nvtx.h"

static int list(struct device_identity identities[MAX_DEVICES])
{
    (void)identities;
    return FAIL(0, "Covey was built without CUDA");
}

const struct device_driver cuda_driver = {.list = list};

void covey_internal_cuda_count_user(void (*get_last_error)(void), int change)
{
    (void)get_last_error;
    (void)change;
}

const struct profiler *nvtx_profiler(void)
{
    return NULL;
}
