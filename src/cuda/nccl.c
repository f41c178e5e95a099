/* The device transport on NCCL: one communicator, one stream, and one operation at a time. */
#include "base/hash.h"
#include "base/status.h"
#include "cuda/transport.h"

#include <cuda_runtime_api.h>
#include <nccl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(ncclUniqueId) <= sizeof(struct transport_token), "a token holds an id");

struct channel {
    ncclComm_t comm;
    cudaStream_t stream;
    cudaEvent_t end;
};

/* Two communicators that are used at once can deadlock, and two runtimes share no order. */
static atomic_bool is_claimed;

static covey_status check_nccl(ncclResult_t result, const char *what)
{
    return result == ncclSuccess ? COVEY_OK
                                 : FAIL(COVEY_ERROR_DEVICE, "%s: %s (NCCL_DEBUG=WARN says more)",
                                        what, ncclGetErrorString(result));
}

static covey_status check_cuda(cudaError_t error, const char *what)
{
    return error == cudaSuccess
               ? COVEY_OK
               : FAIL(COVEY_ERROR_DEVICE, "%s: %s", what, cudaGetErrorString(error));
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

static void leave(void *state)
{
    struct channel *channel = state;
    if (channel->comm)
        ncclCommDestroy(channel->comm);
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
        check_cuda(cudaStreamCreateWithPriority(&channel->stream, cudaStreamNonBlocking, greatest),
                   "cudaStreamCreateWithPriority");
    /* The courier has no core of its own, so it must sleep while it waits. */
    return status ? status
                  : check_cuda(cudaEventCreateWithFlags(&channel->end, cudaEventBlockingSync |
                                                                           cudaEventDisableTiming),
                               "cudaEventCreateWithFlags");
}

static covey_status join(int ordinal, const struct transport_token *token, int member, int count,
                         void **state)
{
    struct channel *channel = calloc(1, sizeof *channel);
    if (!channel)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for NCCL's state");
    ncclUniqueId id;
    memcpy(&id, token, sizeof id);
    covey_status status = check_cuda(cudaSetDevice(ordinal), "cudaSetDevice");
    if (!status)
        status =
            check_nccl(ncclCommInitRank(&channel->comm, count, id, member), "ncclCommInitRank");
    /* A blocking communicator that failed to start can be neither destroyed nor aborted safely. */
    if (status)
        channel->comm = NULL;
    else
        status = create_stream(channel);
    if (status)
        leave(channel);
    else
        *state = channel;
    return status;
}

static covey_status move(void *state, bool is_send, int member, void *ptr, size_t bytes)
{
    const struct channel *channel = state;
    covey_status status =
        is_send ? check_nccl(ncclSend(ptr, bytes, ncclChar, member, channel->comm, channel->stream),
                             "ncclSend")
                : check_nccl(ncclRecv(ptr, bytes, ncclChar, member, channel->comm, channel->stream),
                             "ncclRecv");
    if (!status)
        status = check_cuda(cudaEventRecord(channel->end, channel->stream), "cudaEventRecord");
    if (!status)
        status = check_cuda(cudaEventSynchronize(channel->end), "cudaEventSynchronize");
    ncclResult_t late = ncclSuccess;
    ncclCommGetAsyncError(channel->comm, &late);
    return status ? status : check_nccl(late, "NCCL");
}

const struct device_transport nccl_transport = {.claim = claim,
                                                .release = release,
                                                .create_token = create_token,
                                                .join = join,
                                                .leave = leave,
                                                .move = move};
