/* The imbalance case's task. It walks, and adds the result to every word of its block. */
#ifndef BENCH_IMBALANCE_CASE_WORK_H
#define BENCH_IMBALANCE_CASE_WORK_H

#include "walk.h"

#include <covey/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BLOCK_WORDS = 32768 };

/* Steps from the block's first word. The kernels take their `steps` as the task's argument. */
void work_run(uint64_t *block, uint64_t steps);
int work_on_cpu(const covey_call *call);

/* CMake adds it in a build with CUDA. Elsewhere it is NULL. */
__attribute__((weak)) int work_on_gpu(const covey_call *call);

#ifdef __cplusplus
}
#endif

#endif
