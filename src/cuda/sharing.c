/* Green contexts and stream memory operations. Only CUDA's driver has them, and linking that would
 * keep programs from starting on a host without one, so they are looked up. */
#include "cuda/sharing.h"
#include "cuda/call.h"

#include <cuda.h>
#include <pthread.h>
#include <stdlib.h>

enum { DRIVER_VERSION = 12050 }; /* The first with all of these. */

#define DRIVER_CALLS(X)                                                                            \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuStreamWaitValue64)                                                                         \
    X(cuStreamWriteValue64)                                                                        \
    X(cuDeviceGetDevResource)                                                                      \
    X(cuDevSmResourceSplitByCount)                                                                 \
    X(cuDevResourceGenerateDesc)                                                                   \
    X(cuGreenCtxCreate)                                                                            \
    X(cuGreenCtxDestroy)                                                                           \
    X(cuGreenCtxStreamCreate)

/* Written once, and the same for every runtime of the process. */
static struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the second is the member's name. */
#define DECLARE(name) __typeof__(&(name)) name;
    DRIVER_CALLS(DECLARE)
    bool is_whole;
} driver;

static bool look_up(const char *name, void *function)
{
    return !cuda_check(cudaGetDriverEntryPointByVersion(name, function, DRIVER_VERSION,
                                                        cudaEnableLegacyStream, NULL),
                       name) &&
           *(void **)function;
}

static void look_up_all(void)
{
#define LOOK_UP(name) look_up(#name, (void *)&driver.name) &&
    driver.is_whole = DRIVER_CALLS(LOOK_UP) true;
}

static covey_status check(CUresult result, const char *what)
{
    const char *text = NULL;
    if (result == CUDA_SUCCESS)
        return COVEY_OK;
    driver.cuGetErrorString(result, &text);
    return FAIL(COVEY_ERROR_DEVICE, "%s: %s", what, text ? text : "unknown error");
}

#define CALL(name, ...) check(driver.name(__VA_ARGS__), #name)

static covey_status find_device(int ordinal, CUdevice *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_up_all);
    return driver.is_whole ? CALL(cuDeviceGet, device, ordinal)
                           : (covey_status)FAIL(COVEY_ERROR_DEVICE,
                                                "that needs the driver of CUDA 12.5 or later");
}

static bool has(CUdevice device, CUdevice_attribute attribute)
{
    int value = 0;
    return !CALL(cuDeviceGetAttribute, &value, attribute, device) && value;
}

bool cuda_has_gates(int ordinal)
{
    CUdevice device = 0;
    return !find_device(ordinal, &device) &&
           has(device, CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS) &&
           has(device, CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
}

covey_status cuda_gate(void *stream, const void *word)
{
    return CALL(cuStreamWaitValue64, stream, (CUdeviceptr)word, 1, CU_STREAM_WAIT_VALUE_GEQ);
}

covey_status cuda_write(void *stream, uint64_t *word, uint64_t value)
{
    return CALL(cuStreamWriteValue64, stream, (CUdeviceptr)word, value, 0);
}

covey_status cuda_stream_locate(void *stream, int *ordinal)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's name for it is a number. */
    if (stream == cudaStreamPerThread)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "cudaStreamPerThread is another stream on Covey's thread");
    return cuda_check(cudaStreamGetDevice(stream, ordinal), "cudaStreamGetDevice");
}

covey_status cuda_split(int ordinal, bool keeps_clusters, struct device_split *split)
{
    CUdevice device = 0;
    CUdevResource all;
    CUdevResource spare = {0};
    unsigned count = MAX_SM_GROUPS - 1;
    unsigned flags = keeps_clusters ? 0 : CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING;
    CUdevResource *groups = calloc(MAX_SM_GROUPS, sizeof *groups);
    covey_status status = groups ? find_device(ordinal, &device)
                                 : (covey_status)FAIL(COVEY_ERROR_MEMORY, "no memory");
    if (!status)
        status = CALL(cuDeviceGetDevResource, device, &all, CU_DEV_RESOURCE_TYPE_SM);
    if (!status)
        status = CALL(cuDevSmResourceSplitByCount, groups, &count, &all, &spare, flags, 1);
    if (status) {
        free(groups);
        return status;
    }
    groups[count] = spare;
    *split =
        (struct device_split){groups, (int)count, (int)groups[0].sm.smCount,
                              spare.type == CU_DEV_RESOURCE_TYPE_SM ? (int)spare.sm.smCount : 0};
    return COVEY_OK;
}

covey_status cuda_partition_create(int ordinal, const struct device_split *split,
                                   const bool groups[MAX_SM_GROUPS], void **partition)
{
    CUdevResource chosen[MAX_SM_GROUPS];
    unsigned count = 0;
    for (int i = 0; i <= split->group_count; i++)
        if (groups[i])
            chosen[count++] = ((const CUdevResource *)split->groups)[i];
    CUdevice device = 0;
    CUdevResourceDesc description = NULL;
    covey_status status = find_device(ordinal, &device);
    if (!status)
        status = CALL(cuDevResourceGenerateDesc, &description, chosen, count);
    return status ? status
                  : CALL(cuGreenCtxCreate, (CUgreenCtx *)partition, description, device,
                         CU_GREEN_CTX_DEFAULT_STREAM);
}

void cuda_partition_destroy(void *partition)
{
    CALL(cuGreenCtxDestroy, partition);
}

covey_status cuda_partition_stream(void *partition, int priority, void **stream)
{
    return CALL(cuGreenCtxStreamCreate, (CUstream *)stream, partition, CU_STREAM_NON_BLOCKING,
                priority);
}
