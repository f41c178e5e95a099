/* Stands in for backend_cuda.cu in a build without CUDA. */
#include "random_graph/backend.h"

#include <stdlib.h>

int compute_on_cuda(const covey_call *call)
{
    (void)call;
    abort();
}

int combine_on_cuda(const covey_call *call)
{
    (void)call;
    abort();
}

void copy_with_cuda(void *to, const void *from, size_t bytes)
{
    (void)to;
    (void)from;
    (void)bytes;
    abort();
}
