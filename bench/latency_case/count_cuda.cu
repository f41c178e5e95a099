/* The latency case's task on a GPU. */
#include "latency_case/count.h"

static __global__ void count(const uint64_t *from, uint64_t *to)
{
    *to = *from + 1;
}

int count_on_gpu(const covey_call *call)
{
    count<<<1, 1, 0, static_cast<cudaStream_t>(call->stream)>>>(
        static_cast<const uint64_t *>(call->data[0].ptr),
        static_cast<uint64_t *>(call->data[1].ptr));
    return 0;
}
