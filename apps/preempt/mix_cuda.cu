/* The kernel on a GPU. */
#include "preempt/mix.h"

static __global__ void mix(covey_interrupt interrupt, mix_arguments arguments, uint32_t *words)
{
    uint3 block;
    if (!covey_next_block(interrupt, &block))
        return;
    uint32_t value = block.x * MIX_THREADS + threadIdx.x;
    for (uint32_t step = 0; step < arguments.steps; step++)
        value = value * arguments.factor + arguments.addend;
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(~0U, value, static_cast<unsigned>(distance));
    if (threadIdx.x % static_cast<unsigned>(warpSize) == 0)
        atomicAdd(&words[block.x], value);
}

static int launch(const covey_call *call)
{
    mix<<<static_cast<unsigned>(call->data[0].rows), MIX_THREADS, 0,
          static_cast<cudaStream_t>(call->stream)>>>(
        covey_call_interrupt(call), *static_cast<const mix_arguments *>(call->args),
        static_cast<uint32_t *>(call->data[0].ptr));
    return 0;
}

covey_function *const mix_cuda = launch;
