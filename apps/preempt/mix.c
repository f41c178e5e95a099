/* The kernel on a CPU, and its result in closed form. A thread's seed is its index in the grid. */
#include "preempt/mix.h"

static uint32_t mix_block(struct mix_arguments arguments, size_t block)
{
    uint32_t values[MIX_THREADS];
    for (size_t i = 0; i < MIX_THREADS; i++)
        values[i] = (uint32_t)(block * MIX_THREADS + i);
    for (uint32_t step = 0; step < arguments.steps; step++)
        for (size_t i = 0; i < MIX_THREADS; i++)
            values[i] = values[i] * arguments.factor + arguments.addend;
    uint32_t sum = 0;
    for (size_t i = 0; i < MIX_THREADS; i++)
        sum += values[i];
    return sum;
}

int mix_cpu(const covey_call *call)
{
    uint32_t *words = call->data[0].ptr;
    for (size_t block = call->resume_at; block < call->data[0].rows; block++) {
        if (covey_call_should_stop(call, block))
            break;
        words[block] += mix_block(*(const struct mix_arguments *)call->args, block);
    }
    return 0;
}

void mix_count(struct mix_total *total, struct mix_arguments arguments, uint32_t tasks)
{
    struct mix_total one = {1, 0};
    for (uint32_t step = 0; step < arguments.steps; step++)
        one = (struct mix_total){one.factor * arguments.factor,
                                 one.addend * arguments.factor + arguments.addend};
    total->factor += tasks * one.factor;
    total->addend += tasks * one.addend;
}

uint32_t mix_expected(struct mix_total total, size_t block)
{
    size_t seeds = block * MIX_THREADS * MIX_THREADS + (size_t)MIX_THREADS * (MIX_THREADS - 1) / 2;
    return total.factor * (uint32_t)seeds + total.addend * MIX_THREADS;
}
