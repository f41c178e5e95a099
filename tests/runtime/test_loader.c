/* Lays out parameters, and copies them at launch, as CUDA does. */
#include "runtime/test_loader.h"
#include "base/status.h"
#include "runtime/test_device.h"

#include <string.h>

enum { WIDEST_ALIGNMENT = 8, MOST_THREADS = 1024 };

struct test_loader test_loader;

covey_status test_loader_load(const char *file, const char *name, struct device_function *function)
{
    (void)file;
    const struct test_function *known = test_loader.functions;
    while (known->name && strcmp(known->name, name) != 0)
        known++;
    if (!known->name)
        return FAIL(COVEY_ERROR_ARGUMENT, "the test device has no such function");
    function->handle = (void *)known;
    size_t offset = 0;
    for (const size_t *size = known->sizes; *size; size++) {
        size_t alignment = *size < WIDEST_ALIGNMENT ? *size : WIDEST_ALIGNMENT;
        offset = (offset + alignment - 1) / alignment * alignment;
        function->parameters[function->parameter_count++] =
            (struct device_parameter){offset, *size};
        offset += *size;
    }
    test_loader.loaded++;
    return COVEY_OK;
}

void test_loader_unload(struct device_function *function)
{
    (void)function;
    test_loader.loaded--;
}

covey_status test_loader_launch(void *stream, const struct device_function *function,
                                const covey_geometry *geometry, void **values)
{
    if (geometry->block[0] > MOST_THREADS)
        return FAIL(COVEY_ERROR_DEVICE, "the test device has fewer threads");
    char packed[256] = {0};
    for (size_t i = 0; i < function->parameter_count; i++)
        memcpy(packed + function->parameters[i].offset, values[i], function->parameters[i].size);
    test_loader.geometry = *geometry;
    test_device_launch(&(covey_call){.args = packed, .args_size = sizeof packed, .stream = stream},
                       ((const struct test_function *)function->handle)->body);
    return COVEY_OK;
}
