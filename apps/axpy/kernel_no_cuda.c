/* Stands in for kernel_cuda.cu in a build without CUDA. */
#include "axpy/kernel.h"

covey_function *const axpy_cuda = NULL;
