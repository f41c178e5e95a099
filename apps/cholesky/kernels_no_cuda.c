/* Stands in for kernels_cuda.c in a build without CUDA. */
#include "cholesky/kernels.h"

covey_function *const kernels_cuda[STEP_COUNT] = {NULL};
