/* Stands in for backend_cuda.cu in a build without CUDA. */
#include "sharing/backend.h"

const struct test_backend *const backend_on_cuda = NULL;
