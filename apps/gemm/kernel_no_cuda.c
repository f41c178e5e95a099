/* Stands in for kernel_cuda.c in a build without CUDA. */
#include "gemm/kernel.h"

covey_function *const gemm_cuda = NULL;
