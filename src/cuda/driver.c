/* The device interface on the CUDA runtime. */
#include "cuda/driver.h"
#include "cuda/call.h"
#include "cuda/function.h"
#include "cuda/runtimes.h"
#include "cuda/sharing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* CUDA has no call that tells. */
static int count_connections(void)
{
    enum { USUAL = 8, MOST = 32 };
    const char *text = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    long count = text ? strtol(text, NULL, 10) : 0;
    return count < 1 ? USUAL : count < MOST ? (int)count : MOST;
}

static covey_status identify(int ordinal, struct device_identity *identity)
{
    struct cudaDeviceProp properties;
    covey_status status =
        cuda_check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
    if (status)
        return status;
    *identity = (struct device_identity){.bytes = properties.totalGlobalMem,
                                         .sms = properties.multiProcessorCount,
                                         .connections = count_connections(),
                                         .has_gates = cuda_has_gates(ordinal)};
    memcpy(identity->uuid, properties.uuid.bytes, sizeof identity->uuid);
    snprintf(identity->name, sizeof identity->name, "%.63s", properties.name);
    return cuda_check(cudaDeviceGetPCIBusId(identity->bus_id, sizeof identity->bus_id, ordinal),
                      "cudaDeviceGetPCIBusId");
}

static int list(struct device_identity identities[MAX_DEVICES])
{
    int count = 0;
    if (cuda_check(cudaGetDeviceCount(&count), "cudaGetDeviceCount"))
        return 0;
    count = count < MAX_DEVICES ? count : MAX_DEVICES;
    for (int i = 0; i < count; i++)
        if (identify(i, &identities[i]))
            return 0;
    return count;
}

static covey_status enter(int ordinal, const int *peers, int peer_count)
{
    covey_status status = cuda_enter(ordinal);
    /* Where direct access is refused, or already on, copies between the two GPUs still work. */
    for (int i = 0; i < peer_count && !status; i++)
        if (peers[i] != ordinal)
            cuda_check(cudaDeviceEnablePeerAccess(peers[i], 0), "cudaDeviceEnablePeerAccess");
    return status;
}

struct block {
    void *ptr;
    size_t bytes;
};

static covey_status allocate_here(void *argument)
{
    struct block *block = argument;
    return cuda_check(cudaMalloc(&block->ptr, block->bytes), "cudaMalloc");
}

static covey_status allocate(int ordinal, size_t bytes, void **ptr)
{
    struct block block = {.bytes = bytes};
    covey_status status = cuda_call_on(ordinal, allocate_here, &block);
    *ptr = block.ptr;
    return status;
}

static covey_status release_here(void *ptr)
{
    return cuda_check(cudaFree(ptr), "cudaFree");
}

static void release(int ordinal, void *ptr)
{
    cuda_call_on(ordinal, release_here, ptr);
}

static covey_status pin_here(void *argument)
{
    const struct block *block = argument;
    return cuda_check(cudaHostRegister(block->ptr, block->bytes, cudaHostRegisterPortable),
                      "cudaHostRegister");
}

static covey_status pin(int ordinal, void *ptr, size_t bytes)
{
    return cuda_call_on(ordinal, pin_here, &(struct block){ptr, bytes});
}

static covey_status unpin_here(void *ptr)
{
    return cuda_check(cudaHostUnregister(ptr), "cudaHostUnregister");
}

static void unpin(int ordinal, void *ptr)
{
    cuda_call_on(ordinal, unpin_here, ptr);
}

static bool is_pinned(const void *ptr)
{
    struct cudaPointerAttributes attributes;
    return !cuda_check(cudaPointerGetAttributes(&attributes, ptr), "cudaPointerGetAttributes") &&
           attributes.type != cudaMemoryTypeUnregistered;
}

static covey_status stream_create(void *partition, int priority, void **stream)
{
    /* CUDA counts downwards, and clamps to the range that the device has. */
    if (partition)
        return cuda_partition_stream(partition, -priority, stream);
    /* Non-blocking, so that the program's work on the default stream does not serialise ours. */
    return cuda_check(
        cudaStreamCreateWithPriority((cudaStream_t *)stream, cudaStreamNonBlocking, -priority),
        "cudaStreamCreateWithPriority");
}

static void stream_destroy(void *stream)
{
    cuda_check(cudaStreamDestroy(stream), "cudaStreamDestroy");
}

static covey_status mark_create(bool timed, void **mark)
{
    return cuda_check(cudaEventCreateWithFlags((cudaEvent_t *)mark,
                                               timed ? cudaEventDefault : cudaEventDisableTiming),
                      "cudaEventCreateWithFlags");
}

static void mark_destroy(void *mark)
{
    cuda_check(cudaEventDestroy(mark), "cudaEventDestroy");
}

static covey_status copy(void *stream, const struct device_copy *block)
{
    /* The pitch that cudaDevAttrMaxPitch gives on every GPU that CUDA 12 serves. */
    const size_t largest_pitch = INT32_MAX;
    if (block->height > 1 && block->to_pitch <= largest_pitch && block->from_pitch <= largest_pitch)
        return cuda_check(cudaMemcpy2DAsync(block->to, block->to_pitch, block->from,
                                            block->from_pitch, block->width, block->height,
                                            cudaMemcpyDefault, stream),
                          "cudaMemcpy2DAsync");
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < block->height && !status; i++)
        status = cuda_check(cudaMemcpyAsync((char *)block->to + i * block->to_pitch,
                                            (const char *)block->from + i * block->from_pitch,
                                            block->width, cudaMemcpyDefault, stream),
                            "cudaMemcpyAsync");
    return status;
}

static covey_status launch(covey_function *function, const covey_call *call, int *result)
{
    *result = function(call);
    return cuda_check(cuda_take_last_error(), "the launch failed");
}

static covey_status record(void *stream, void *mark)
{
    return cuda_check(cudaEventRecord(mark, stream), "cudaEventRecord");
}

static covey_status follow(void *stream, void *mark)
{
    return cuda_check(cudaStreamWaitEvent(stream, mark, 0), "cudaStreamWaitEvent");
}

static enum mark_state poll_mark(void *mark)
{
    cudaError_t error = cudaEventQuery(mark);
    if (error == cudaErrorNotReady)
        return MARK_PENDING;
    return cuda_check(error, "the GPU stopped, by a fault in this or other work on it")
               ? MARK_FAILED
               : MARK_REACHED;
}

static double elapsed(void *from, void *to)
{
    float milliseconds = 0;
    cuda_check(cudaEventElapsedTime(&milliseconds, from, to), "cudaEventElapsedTime");
    return 1e-3 * milliseconds;
}

const struct device_driver cuda_driver = {
    .list = list,
    .enter = enter,
    .allocate = allocate,
    .free = release,
    .pin = pin,
    .unpin = unpin,
    .load = cuda_function_load,
    .unload = cuda_function_unload,
    .split = cuda_split,
    .partition_create = cuda_partition_create,
    .partition_destroy = cuda_partition_destroy,
    .stream_locate = cuda_stream_locate,
    .is_pinned = is_pinned,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .mark_create = mark_create,
    .mark_destroy = mark_destroy,
    .copy = copy,
    .launch = launch,
    .launch_loaded = cuda_function_launch,
    .mark = record,
    .follow = follow,
    .gate = cuda_gate,
    .write = cuda_write,
    .poll = poll_mark,
    .elapsed = elapsed,
};
