/* Stands in for steps_cuda.cu in a build without CUDA. */
#include "sssp/steps.h"

const struct cuda_steps sssp_cuda = {0};
