/* Stands in for joins_cuda.cu in a build without CUDA. */
#include "search/joins.h"

const struct joins joins_cuda = {0};
