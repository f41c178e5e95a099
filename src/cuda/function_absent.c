/* Functions from files, in a build whose CUDA runtime cannot load them. */
#include "base/status.h"
#include "cuda/function.h"

static covey_status refuse(void)
{
    return FAIL(COVEY_ERROR_DEVICE, "that needs Covey to be built with CUDA 12.8 or later");
}

covey_status cuda_function_load(const char *file, const char *name,
                                struct device_function *function)
{
    (void)file;
    (void)name;
    (void)function;
    return refuse();
}

void cuda_function_unload(struct device_function *function)
{
    (void)function;
}

covey_status cuda_function_launch(void *stream, const struct device_function *function,
                                  const covey_geometry *geometry, void **values)
{
    (void)stream;
    (void)function;
    (void)geometry;
    (void)values;
    return refuse();
}
