/* The four tasks of a tiled Cholesky factorisation. None touches a diagonal tile's upper part. */
#ifndef APPS_CHOLESKY_KERNELS_H
#define APPS_CHOLESKY_KERNELS_H

#include <covey/covey.h>

/* Each lists its uses in order. */
enum step {
    STEP_POTRF, /* Updates A to L, where A = L·Lᵀ, and writes LAPACK's `info`, an int. */
    STEP_TRSM,  /* Reads L, and updates B to B·L⁻ᵀ. */
    STEP_SYRK,  /* Reads A, and updates C to C - A·Aᵀ. */
    STEP_GEMM,  /* Reads A and B, and updates C to C - A·Bᵀ. */
    STEP_COUNT
};

/* Registers "potrf", "trsm", "syrk" and "gemm". */
covey_status kernels_create(covey_runtime *runtime, covey_kernel *kernels[STEP_COUNT]);

/* All NULL in a build without CUDA. */
extern covey_function *const kernels_cuda[STEP_COUNT];

#endif
