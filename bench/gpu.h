/* What the baselines need of a rank's first GPU. All calls are local, and only for a rank that has
 * one. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include "contest.h"
#include "machine.h"

/* Of a cudaError_t. */
OPTIONAL outcome cuda_outcome(int error, const char *call);
#define CUDA(function, ...) cuda_outcome((int)function(__VA_ARGS__), #function)

OPTIONAL outcome gpu_synchronize(void);
OPTIONAL outcome gpu_pin(const struct machine *machine, void *ptr, size_t bytes);
OPTIONAL void gpu_unpin(void *ptr);
OPTIONAL size_t gpu_free_bytes(const struct machine *machine);

#endif
