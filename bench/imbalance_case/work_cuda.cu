/* The task on a GPU. It is one block of threads, so all read the first word before any writes. */
#include "imbalance_case/work.h"

static __global__ void work(uint64_t *block, uint64_t steps)
{
    uint64_t state = block[0];
    __syncthreads();
    for (uint64_t i = 0; i < steps; i++) {
        state = state * WALK_MULTIPLIER + WALK_INCREMENT;
        asm volatile("" : "+l"(state));
    }
    for (unsigned i = threadIdx.x; i < BLOCK_WORDS; i += blockDim.x)
        block[i] += state;
}

int work_on_gpu(const covey_call *call)
{
    const unsigned threads = 128;
    work<<<1, threads, 0, static_cast<cudaStream_t>(call->stream)>>>(
        static_cast<uint64_t *>(call->data[0].ptr), *static_cast<const uint64_t *>(call->args));
    return 0;
}
