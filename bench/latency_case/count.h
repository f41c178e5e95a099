/* The latency case's task, whose second handle gets the first one's count plus one. */
#ifndef BENCH_LATENCY_CASE_COUNT_H
#define BENCH_LATENCY_CASE_COUNT_H

#include <covey/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* CMake adds it in a build with CUDA. Elsewhere it is NULL. */
__attribute__((weak)) int count_on_gpu(const covey_call *call);

#ifdef __cplusplus
}
#endif

#endif
