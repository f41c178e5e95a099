/* The device interface on the CUDA runtime. */
#include "cuda/driver.h"
#include "base/status.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static _Thread_local int entered = -1;

static covey_status check(cudaError_t error, const char *what)
{
    if (error == cudaSuccess)
        return COVEY_OK;
    /* The runtime remembers the error, and would blame the next kernel for it. */
    cudaGetLastError();
    return FAIL(error == cudaErrorMemoryAllocation ? COVEY_ERROR_MEMORY : COVEY_ERROR_DEVICE,
                "%s: %s", what, cudaGetErrorString(error));
}

static covey_status identify(int ordinal, struct device_identity *identity)
{
    struct cudaDeviceProp properties;
    covey_status status =
        check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
    if (status)
        return status;
    *identity = (struct device_identity){.bytes = properties.totalGlobalMem};
    memcpy(identity->uuid, properties.uuid.bytes, sizeof identity->uuid);
    snprintf(identity->name, sizeof identity->name, "%.63s", properties.name);
    return check(cudaDeviceGetPCIBusId(identity->bus_id, sizeof identity->bus_id, ordinal),
                 "cudaDeviceGetPCIBusId");
}

static int list(struct device_identity identities[MAX_DEVICES])
{
    int count = 0;
    if (check(cudaGetDeviceCount(&count), "cudaGetDeviceCount"))
        return 0;
    count = count < MAX_DEVICES ? count : MAX_DEVICES;
    for (int i = 0; i < count; i++)
        if (identify(i, &identities[i]))
            return 0;
    return count;
}

static covey_status enter(int ordinal, const int *peers, int peer_count)
{
    covey_status status = check(cudaSetDevice(ordinal), "cudaSetDevice");
    entered = ordinal;
    /* Where direct access is refused, or already on, copies between the two GPUs still work. */
    for (int i = 0; i < peer_count && !status; i++)
        if (peers[i] != ordinal)
            check(cudaDeviceEnablePeerAccess(peers[i], 0), "cudaDeviceEnablePeerAccess");
    return status;
}

struct errand {
    enum { ALLOCATE, FREE, PIN, UNPIN } kind;
    int ordinal;
    void *ptr;
    size_t bytes;
    cudaError_t error;
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    errand->error = cudaSetDevice(errand->ordinal);
    if (errand->error)
        return NULL;
    if (errand->kind == ALLOCATE)
        errand->error = cudaMalloc(&errand->ptr, errand->bytes);
    else if (errand->kind == FREE)
        errand->error = cudaFree(errand->ptr);
    else if (errand->kind == PIN)
        errand->error = cudaHostRegister(errand->ptr, errand->bytes, cudaHostRegisterPortable);
    else
        errand->error = cudaHostUnregister(errand->ptr);
    return NULL;
}

/* The program's threads must keep their current device. Setting it back would not do: on a thread
 * that never chose one, that starts a context on device 0, which may be another rank's. */
static covey_status send_errand(struct errand *errand, const char *what)
{
    pthread_t thread;
    if (entered == errand->ordinal)
        run_errand(errand);
    else if (pthread_create(&thread, NULL, run_errand, errand) || pthread_join(thread, NULL))
        return FAIL(COVEY_ERROR_SYSTEM, "cannot start a thread for %s", what);
    return check(errand->error, what);
}

static covey_status allocate(int ordinal, size_t bytes, void **ptr)
{
    struct errand errand = {.kind = ALLOCATE, .ordinal = ordinal, .bytes = bytes};
    covey_status status = send_errand(&errand, "cudaMalloc");
    *ptr = errand.ptr;
    return status;
}

static void release(int ordinal, void *ptr)
{
    send_errand(&(struct errand){.kind = FREE, .ordinal = ordinal, .ptr = ptr}, "cudaFree");
}

static covey_status pin(int ordinal, void *ptr, size_t bytes)
{
    return send_errand(
        &(struct errand){.kind = PIN, .ordinal = ordinal, .ptr = ptr, .bytes = bytes},
        "cudaHostRegister");
}

static void unpin(int ordinal, void *ptr)
{
    send_errand(&(struct errand){.kind = UNPIN, .ordinal = ordinal, .ptr = ptr},
                "cudaHostUnregister");
}

static bool is_pinned(const void *ptr)
{
    struct cudaPointerAttributes attributes;
    return !check(cudaPointerGetAttributes(&attributes, ptr), "cudaPointerGetAttributes") &&
           attributes.type != cudaMemoryTypeUnregistered;
}

static covey_status stream_create(void **stream)
{
    /* Non-blocking, so that the program's work on the default stream does not serialise ours. */
    return check(cudaStreamCreateWithFlags((cudaStream_t *)stream, cudaStreamNonBlocking),
                 "cudaStreamCreateWithFlags");
}

static void stream_destroy(void *stream)
{
    check(cudaStreamDestroy(stream), "cudaStreamDestroy");
}

static covey_status mark_create(bool timed, void **mark)
{
    return check(cudaEventCreateWithFlags((cudaEvent_t *)mark,
                                          timed ? cudaEventDefault : cudaEventDisableTiming),
                 "cudaEventCreateWithFlags");
}

static void mark_destroy(void *mark)
{
    check(cudaEventDestroy(mark), "cudaEventDestroy");
}

static covey_status copy(void *stream, const struct device_copy *block)
{
    /* The pitch that cudaDevAttrMaxPitch gives on every GPU that CUDA 12 serves. */
    const size_t largest_pitch = INT32_MAX;
    if (block->height > 1 && block->to_pitch <= largest_pitch && block->from_pitch <= largest_pitch)
        return check(cudaMemcpy2DAsync(block->to, block->to_pitch, block->from, block->from_pitch,
                                       block->width, block->height, cudaMemcpyDefault, stream),
                     "cudaMemcpy2DAsync");
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < block->height && !status; i++)
        status = check(cudaMemcpyAsync((char *)block->to + i * block->to_pitch,
                                       (const char *)block->from + i * block->from_pitch,
                                       block->width, cudaMemcpyDefault, stream),
                       "cudaMemcpyAsync");
    return status;
}

static covey_status launch(covey_function *function, const covey_call *call, int *result)
{
    *result = function(call);
    return check(cudaGetLastError(), "the launch failed");
}

static covey_status record(void *stream, void *mark)
{
    return check(cudaEventRecord(mark, stream), "cudaEventRecord");
}

static covey_status follow(void *stream, void *mark)
{
    return check(cudaStreamWaitEvent(stream, mark, 0), "cudaStreamWaitEvent");
}

static enum mark_state poll_mark(void *mark)
{
    cudaError_t error = cudaEventQuery(mark);
    if (error == cudaErrorNotReady)
        return MARK_PENDING;
    return check(error, "the GPU stopped") ? MARK_FAILED : MARK_REACHED;
}

static double elapsed(void *from, void *to)
{
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, from, to), "cudaEventElapsedTime");
    return 1e-3 * milliseconds;
}

const struct device_driver cuda_driver = {
    .list = list,
    .enter = enter,
    .allocate = allocate,
    .free = release,
    .pin = pin,
    .unpin = unpin,
    .is_pinned = is_pinned,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .mark_create = mark_create,
    .mark_destroy = mark_destroy,
    .copy = copy,
    .launch = launch,
    .mark = record,
    .follow = follow,
    .poll = poll_mark,
    .elapsed = elapsed,
};
