/* The device transport on NCCL: one communicator, one stream, and one operation at a time. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/status.h"
#include "cuda/call.h"
#include "cuda/transport.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <nccl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(ncclUniqueId) <= sizeof(struct transport_token), "a token holds an id");

struct channel {
    ncclComm_t comm;
    cudaStream_t stream;
    cudaEvent_t end;
    const atomic_bool *is_broken;
};

/* Two communicators that are used at once can deadlock, and two runtimes share no order. */
static atomic_bool is_claimed;

static covey_status check_nccl(ncclResult_t result, const char *what)
{
    return result == ncclSuccess ? COVEY_OK
                                 : FAIL(COVEY_ERROR_DEVICE, "%s: %s (NCCL_DEBUG=WARN says more)",
                                        what, ncclGetErrorString(result));
}

static covey_status claim(const struct device_identity *gpu, uint64_t *place)
{
    if (atomic_exchange(&is_claimed, true))
        return FAIL(COVEY_ERROR_SETTING, "another runtime of this process is using NCCL");
    /* NCCL tells GPUs apart by their host too, and lets this variable name the host. */
    const char *host = getenv("NCCL_HOSTID");
    *place = hash_text(host ? host : "");
    for (size_t i = 0; i < sizeof gpu->uuid; i++)
        *place = hash_add(*place, gpu->uuid[i]);
    return COVEY_OK;
}

static void release(void)
{
    atomic_store(&is_claimed, false);
}

static covey_status create_token(struct transport_token *token)
{
    ncclUniqueId id = {0};
    covey_status status = check_nccl(ncclGetUniqueId(&id), "ncclGetUniqueId");
    memcpy(token, &id, sizeof id);
    return status;
}

/* The courier has no core of its own. A nap is a small share of the time waited so far. */
static covey_status nap(const struct channel *channel, double start)
{
    const double share = 1.0 / 16;
    const double shortest = 1e-5;
    const double longest = 1e-3;
    if (atomic_load(channel->is_broken))
        return FAIL(COVEY_ERROR_DEVICE, "NCCL has failed on another rank");
    double seconds = fmin(fmax(share * (clock_now() - start), shortest), longest);
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
    return COVEY_OK;
}

static ncclResult_t state_of(const struct channel *channel)
{
    ncclResult_t state = ncclSuccess;
    ncclResult_t result = ncclCommGetAsyncError(channel->comm, &state);
    return result == ncclSuccess ? state : result;
}

/* A call on a non-blocking communicator goes on in the background. */
static covey_status finish_call(const struct channel *channel, ncclResult_t result,
                                const char *what)
{
    double start = clock_now();
    while (result == ncclInProgress && (result = state_of(channel)) == ncclInProgress)
        if (nap(channel, start))
            return COVEY_ERROR_DEVICE;
    return check_nccl(result, what);
}

/* Ends its kernel, if one is waiting for a peer. */
static void abandon(struct channel *channel)
{
    if (channel->comm)
        ncclCommAbort(channel->comm);
    channel->comm = NULL;
    if (channel->stream)
        cudaStreamSynchronize(channel->stream);
}

static void leave(void *state)
{
    struct channel *channel = state;
    if (channel->comm && !atomic_load(channel->is_broken) &&
        !finish_call(channel, ncclCommFinalize(channel->comm), "ncclCommFinalize"))
        ncclCommDestroy(channel->comm);
    else
        abandon(channel);
    if (channel->end)
        cudaEventDestroy(channel->end);
    if (channel->stream)
        cudaStreamDestroy(channel->stream);
    free(channel);
}

static covey_status create_stream(struct channel *channel)
{
    /* The highest priority, since the peer's GPU waits for as long as this one keeps it waiting. */
    int least = 0;
    int greatest = 0;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    covey_status status =
        cuda_check(cudaStreamCreateWithPriority(&channel->stream, cudaStreamNonBlocking, greatest),
                   "cudaStreamCreateWithPriority");
    return status ? status
                  : cuda_check(cudaEventCreateWithFlags(&channel->end, cudaEventDisableTiming),
                               "cudaEventCreateWithFlags");
}

/* Only a non-blocking communicator can be aborted safely. */
static covey_status create_comm(struct channel *channel, const struct enrolment *enrolment)
{
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    ncclUniqueId id;
    config.blocking = 0;
    memcpy(&id, &enrolment->token, sizeof id);
    ncclResult_t result =
        ncclCommInitRankConfig(&channel->comm, enrolment->count, id, enrolment->member, &config);
    return finish_call(channel, result == ncclSuccess ? ncclInProgress : result,
                       "ncclCommInitRankConfig");
}

static covey_status join(const struct enrolment *enrolment, void **state)
{
    struct channel *channel = calloc(1, sizeof *channel);
    if (!channel)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for NCCL's state");
    channel->is_broken = enrolment->is_broken;
    covey_status status = cuda_enter(enrolment->ordinal);
    if (!status)
        status = create_stream(channel);
    if (!status)
        status = create_comm(channel, enrolment);
    if (!status) {
        *state = channel;
        return COVEY_OK;
    }
    abandon(channel);
    leave(channel);
    return status;
}

/* After an error of NCCL's, here or at the peer, its kernel may never end. */
static covey_status await_kernel(const struct channel *channel)
{
    covey_status status =
        cuda_check(cudaEventRecord(channel->end, channel->stream), "cudaEventRecord");
    for (double start = clock_now(); !status;) {
        cudaError_t error = cudaEventQuery(channel->end);
        status = check_nccl(state_of(channel), "NCCL");
        if (!status && error != cudaErrorNotReady)
            return cuda_check(error, "the GPU stopped");
        if (!status)
            status = nap(channel, start);
    }
    return status;
}

static covey_status move(void *state, bool is_send, int member, void *ptr, size_t bytes)
{
    struct channel *channel = state;
    ncclResult_t result =
        is_send ? ncclSend(ptr, bytes, ncclChar, member, channel->comm, channel->stream)
                : ncclRecv(ptr, bytes, ncclChar, member, channel->comm, channel->stream);
    /* Until the call has finished, its kernel may not be on the stream. */
    covey_status status = finish_call(channel, result, is_send ? "ncclSend" : "ncclRecv");
    if (!status)
        status = await_kernel(channel);
    if (status)
        abandon(channel);
    return status;
}

const struct device_transport nccl_transport = {.claim = claim,
                                                .release = release,
                                                .create_token = create_token,
                                                .join = join,
                                                .leave = leave,
                                                .move = move};
