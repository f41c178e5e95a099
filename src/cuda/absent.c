/* The CUDA driver of a build without CUDA. */
#include "base/status.h"
#include "cuda/driver.h"

static int list(struct device_identity identities[MAX_DEVICES])
{
    (void)identities;
    return FAIL(0, "Covey was built without CUDA");
}

const struct device_driver cuda_driver = {.list = list};
