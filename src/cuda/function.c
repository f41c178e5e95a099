/* Functions from files, through the CUDA runtime's libraries. */
#include "cuda/function.h"
#include "cuda/call.h"

#include <stdlib.h>
#include <string.h>

struct loaded {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    size_t shared_limit; /* The dynamic shared memory that a launch may ask for so far. */
    /* The PTX compiler's. It may run as late as the first use, so the library keeps these. */
    char log[256];
    enum cudaJitOption options[2];
    void *option_values[2];
};

struct request {
    const char *file;
    const char *name;
    struct device_function *function;
};

static covey_status check_code(struct loaded *loaded, cudaError_t error)
{
    covey_status status =
        cuda_check(error, "it is not PTX, a cubin or a fatbin that this GPU can run");
    loaded->log[strcspn(loaded->log, "\n")] = '\0';
    return status && loaded->log[0] ? FAIL(status, "%s (%s)", covey_error(), loaded->log) : status;
}

static covey_status load_library(struct loaded *loaded, const char *file)
{
    loaded->options[0] = cudaJitErrorLogBuffer;
    loaded->option_values[0] = loaded->log;
    loaded->options[1] = cudaJitErrorLogBufferSizeBytes;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA takes the number in place of a pointer. */
    loaded->option_values[1] = (void *)(sizeof loaded->log - 1);
    return check_code(loaded, cudaLibraryLoadFromFile(&loaded->library, file, loaded->options,
                                                      loaded->option_values, 2, NULL, NULL, 0));
}

static covey_status find_kernel(struct loaded *loaded, const char *name)
{
    cudaError_t error = cudaLibraryGetKernel(&loaded->kernel, loaded->library, name);
    covey_status status = check_code(loaded, error);
    if (error == cudaErrorSymbolNotFound)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "it has no __global__ function of that name (in C++, declare it extern \"C\")");
    if (status)
        return status;
    /* Loading is lazy. Asking for these brings the code to the device, and its faults to light. */
    struct cudaFuncAttributes attributes = {0};
    status = check_code(loaded, cudaFuncGetAttributes(&attributes, loaded->kernel));
    loaded->shared_limit = (size_t)attributes.maxDynamicSharedSizeBytes;
    return status;
}

/* CUDA tells their number only by refusing the first index beyond them. */
static covey_status list_parameters(cudaKernel_t kernel, struct device_function *function)
{
    for (function->parameter_count = 0;; function->parameter_count++) {
        struct device_parameter parameter;
        cudaError_t error = cudaFuncGetParamInfo(kernel, function->parameter_count,
                                                 &parameter.offset, &parameter.size);
        covey_status status = cuda_check(error, "cudaFuncGetParamInfo");
        if (status)
            return error == cudaErrorInvalidValue ? COVEY_OK : status;
        if (function->parameter_count == MAX_PARAMETERS)
            return FAIL(COVEY_ERROR_ARGUMENT, "it has more than %d parameters", MAX_PARAMETERS);
        function->parameters[function->parameter_count] = parameter;
    }
}

static covey_status unload_here(void *handle)
{
    const struct loaded *loaded = handle;
    return cuda_check(cudaLibraryUnload(loaded->library), "cudaLibraryUnload");
}

static covey_status load_here(void *argument)
{
    const struct request *request = argument;
    struct loaded *loaded = request->function->handle;
    covey_status status = load_library(loaded, request->file);
    if (status)
        return status;
    status = find_kernel(loaded, request->name);
    if (!status)
        status = list_parameters(loaded->kernel, request->function);
    if (status)
        cudaLibraryUnload(loaded->library);
    return status;
}

covey_status cuda_function_load(const char *file, const char *name,
                                struct device_function *function)
{
    function->handle = calloc(1, sizeof(struct loaded));
    if (!function->handle)
        return FAIL(COVEY_ERROR_MEMORY, "no memory");
    covey_status status =
        cuda_call_on(function->ordinal, load_here, &(struct request){file, name, function});
    if (status)
        free(function->handle);
    return status;
}

void cuda_function_unload(struct device_function *function)
{
    cuda_call_on(function->ordinal, unload_here, function->handle);
    free(function->handle);
}

/* A function has to ask for more than 48 KiB. */
static covey_status allow_shared(const struct device_function *function, size_t bytes)
{
    struct loaded *loaded = function->handle;
    if (bytes <= loaded->shared_limit)
        return COVEY_OK;
    covey_status status = cuda_check(
        cudaKernelSetAttributeForDevice(loaded->kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        (int)bytes, function->ordinal),
        "the GPU has less shared memory");
    if (!status)
        loaded->shared_limit = bytes;
    return status;
}

static dim3 dimensions(const size_t counts[3])
{
    return (dim3){(unsigned)counts[0], (unsigned)counts[1], (unsigned)counts[2]};
}

covey_status cuda_function_launch(void *stream, const struct device_function *function,
                                  const covey_geometry *geometry, void **values)
{
    const struct loaded *loaded = function->handle;
    covey_status status = allow_shared(function, geometry->shared_bytes);
    if (status)
        return status;
    return cuda_check(cudaLaunchKernel(loaded->kernel, dimensions(geometry->grid),
                                       dimensions(geometry->block), values, geometry->shared_bytes,
                                       stream),
                      "cudaLaunchKernel");
}
