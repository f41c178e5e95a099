/* The task on a CPU, and the shortcut that checks it. */
#include "imbalance_case/work.h"
#include "common/measure.h"

static uint64_t walk(uint64_t state, uint64_t steps)
{
    for (uint64_t i = 0; i < steps; i++) {
        state = state * WORK_MULTIPLIER + WORK_INCREMENT;
        /* Keeps the compiler from merging steps. */
        __asm__ volatile("" : "+r"(state));
    }
    return state;
}

void work_run(uint64_t *block, uint64_t steps)
{
    uint64_t result = walk(block[0], steps);
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        block[i] += result;
}

int work_on_cpu(const covey_call *call)
{
    work_run(call->data[0].ptr, *(const uint64_t *)call->args);
    return 0;
}

uint64_t work_outcome(uint64_t start, uint64_t steps)
{
    uint64_t multiplier = WORK_MULTIPLIER;
    uint64_t increment = WORK_INCREMENT;
    for (; steps; steps /= 2) {
        if (steps % 2)
            start = start * multiplier + increment;
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
    return start;
}

double work_speed(void)
{
    enum { SAMPLES = 15, STEPS = 200000 };
    double seconds[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        double start = MPI_Wtime();
        walk(i, STEPS);
        seconds[i] = MPI_Wtime() - start;
    }
    return STEPS / median(seconds, SAMPLES);
}
