/* The task on a real GPU: one launch for each use, with the digest kept on the device. */
#include "random_graph/arithmetic.h"
#include "random_graph/backend.h"

#include <cuda_runtime.h>
#include <stdlib.h>

enum { THREADS = 128 };

static __global__ void start_digest(word *digest, word salt)
{
    *digest = salt;
}

static __global__ void read_use(word *digest, covey_data data, size_t use)
{
    word sum = 0;
    for (size_t i = threadIdx.x; i < word_count(data); i += THREADS)
        sum += digest_term(data, use, i);
    atomicAdd(digest, sum);
}

static __global__ void write_use(const word *digest, covey_data data, word mode)
{
    if (threadIdx.x == 0)
        write_count(data, mode, *digest);
    __syncthreads();
    for (size_t i = threadIdx.x; i < word_count(data); i += THREADS)
        write_word(data, mode, *digest, i);
}

static __global__ void combine(covey_data sum, covey_data partial, word bias)
{
    for (size_t i = threadIdx.x; i < word_count(sum); i += THREADS)
        combine_word(sum, partial, bias, i);
}

static void *create_digest(const covey_call *)
{
    void *digest = NULL;
    return cudaMalloc(&digest, sizeof(word)) == cudaSuccess ? digest : NULL;
}

static void destroy_digest(void *digest)
{
    cudaFree(digest);
}

int compute_on_cuda(const covey_call *call)
{
    static const covey_resource resource = {sizeof resource, "digest", create_digest,
                                            destroy_digest};
    word *digest = (word *)covey_call_resource(call, &resource);
    const word *modes = (const word *)call->args + 1;
    cudaStream_t stream = (cudaStream_t)call->stream;
    if (!digest)
        return 1;
    start_digest<<<1, 1, 0, stream>>>(digest, modes[-1]);
    for (size_t use = 0; use < call->data_count; use++)
        if (modes[use] == COVEY_MODE_SCRATCH)
            write_use<<<1, THREADS, 0, stream>>>(digest, call->data[use], COVEY_MODE_WRITE);
    for (size_t use = 0; use < call->data_count; use++)
        if (mode_reads(modes[use]))
            read_use<<<1, THREADS, 0, stream>>>(digest, call->data[use], use);
    for (size_t use = 0; use < call->data_count; use++)
        if (mode_writes(modes[use]))
            write_use<<<1, THREADS, 0, stream>>>(digest, call->data[use], modes[use]);
    return 0;
}

int combine_on_cuda(const covey_call *call)
{
    combine<<<1, THREADS, 0, (cudaStream_t)call->stream>>>(call->data[0], call->data[1],
                                                           *(const word *)call->user);
    return 0;
}

void copy_with_cuda(void *to, const void *from, size_t bytes)
{
    /* A copy from pageable memory may return before it has reached the device. */
    if (cudaMemcpy(to, from, bytes, cudaMemcpyDefault) || cudaStreamSynchronize(0))
        abort();
}
