/* The task on a CPU. */
#include "imbalance_case/work.h"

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
