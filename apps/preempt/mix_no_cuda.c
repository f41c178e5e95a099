/* Stands in for mix_cuda.cu in a build without CUDA. */
#include "preempt/mix.h"

covey_function *const mix_cuda = NULL;
