/* For kernels that let a queue of level 3 interrupt them. In any other task they run straight
 * through. docs/queues.md has examples. */
#ifndef COVEY_INTERRUPT_H
#define COVEY_INTERRUPT_H

#include <covey/kernel.h>

/* In a `cpu` function. If it returns true, return 0 at once: the function will be called again with
 * this `resume_at` in its call, and with its data as it left them. */
COVEY_API bool covey_call_should_stop(const covey_call *call, uint64_t resume_at);

/* An argument for one launch of a CUDA kernel, which passes it to covey_next_block. */
typedef struct covey_interrupt {
    uint64_t *blocks_taken; /* NULL if the task cannot be interrupted. */
    uint64_t *stop;         /* It is to stop while this equals `pass`. */
    uint64_t *has_stopped;  /* The first block to stop sets this, */
    uint64_t *host_notice;  /* and then this, to `pass`. */
    uint64_t pass;
    uint64_t reserved[3];
} covey_interrupt;

#define COVEY_MAX_INTERRUPTS 500 /* Launches in one task. */

/* In a `cuda` function, once for each launch. After an interruption the function is called again
 * and must make the same launches, so it may put nothing else on its stream. */
COVEY_API covey_interrupt covey_call_interrupt(const covey_call *call);

#ifdef __CUDACC__

/* The index of a block that has not run yet, or ~0 if there is none or the kernel is to stop. */
static __device__ inline uint64_t covey_internal_take_block(const covey_interrupt &interrupt)
{
    typedef unsigned long long word;
    const uint64_t none = ~static_cast<uint64_t>(0);
    const uint64_t count = static_cast<uint64_t>(gridDim.x) * gridDim.y * gridDim.z;
    if (*static_cast<volatile uint64_t *>(interrupt.stop) != interrupt.pass) {
        const uint64_t index = atomicAdd(reinterpret_cast<word *>(interrupt.blocks_taken), 1);
        return index < count ? index : none;
    }
    if (*static_cast<volatile uint64_t *>(interrupt.has_stopped) != interrupt.pass &&
        *static_cast<volatile uint64_t *>(interrupt.blocks_taken) < count &&
        atomicExch(reinterpret_cast<word *>(interrupt.has_stopped), interrupt.pass) !=
            interrupt.pass)
        *static_cast<volatile uint64_t *>(interrupt.host_notice) = interrupt.pass;
    return none;
}

/* All of a block's threads call it once, before anything else. If it returns false they return.
 * Otherwise they use `block` in place of blockIdx, and no index is repeated or lost. */
static __device__ inline bool covey_next_block(const covey_interrupt &interrupt, uint3 *block)
{
    __shared__ uint64_t index;
    *block = blockIdx;
    if (!interrupt.blocks_taken)
        return true;
    if (threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0)
        index = covey_internal_take_block(interrupt);
    __syncthreads();
    if (index == ~static_cast<uint64_t>(0))
        return false;
    block->x = static_cast<unsigned>(index % gridDim.x);
    block->y = static_cast<unsigned>(index / gridDim.x % gridDim.y);
    block->z = static_cast<unsigned>(index / gridDim.x / gridDim.y);
    return true;
}

#endif

#endif
