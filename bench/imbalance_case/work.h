/* The imbalance case's task. It takes a number of steps of a linear congruential generator, each of
 * which needs the one before, and adds the result to every word of its block. */
#ifndef BENCH_IMBALANCE_CASE_WORK_H
#define BENCH_IMBALANCE_CASE_WORK_H

#include <covey/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WORK_MULTIPLIER UINT64_C(6364136223846793005)
#define WORK_INCREMENT UINT64_C(1442695040888963407)

enum { BLOCK_WORDS = 32768 };

/* Steps from the block's first word. The kernels take their `steps` as the task's argument. */
void work_run(uint64_t *block, uint64_t steps);
int work_on_cpu(const covey_call *call);

/* CMake adds it in a build with CUDA. Elsewhere it is NULL. */
__attribute__((weak)) int work_on_gpu(const covey_call *call);

/* Where that many steps lead, found by squaring and without taking them. */
uint64_t work_outcome(uint64_t start, uint64_t steps);

/* Local. How many steps this core takes in a second. */
double work_speed(void);

#ifdef __cplusplus
}
#endif

#endif
