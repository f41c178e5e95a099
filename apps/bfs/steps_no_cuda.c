/* Stands in for steps_cuda.cu in a build without CUDA. */
#include "bfs/steps.h"

const struct cuda_steps bfs_cuda = {0};
