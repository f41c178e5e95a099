/* The task that multiplies two tiles. It reads A and B, and updates or writes C, in that order. */
#ifndef APPS_GEMM_KERNEL_H
#define APPS_GEMM_KERNEL_H

#include <covey/covey.h>

struct gemm_arguments {
    double beta; /* C = A·B + beta·C. With 0, C is not read. */
};

/* Registers "gemm_single" or "gemm_double". */
covey_status gemm_kernel_create(covey_runtime *runtime, size_t element_size, covey_kernel **kernel);

/* NULL in a build without CUDA. */
extern covey_function *const gemm_cuda;

/* Uses: a tile to read, and one of the same shape that it is added to. */
covey_status sum_kernel_create(covey_runtime *runtime, covey_kernel **kernel);

#endif
