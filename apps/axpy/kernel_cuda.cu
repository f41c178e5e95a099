/* y += a·x on a GPU. */
#include "axpy/kernel.h"

static __global__ void axpy(size_t count, double a, const double *__restrict__ x,
                            double *__restrict__ y)
{
    size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] += a * x[i];
}

static int launch(const covey_call *call)
{
    const unsigned threads = 256;
    size_t count = call->data[1].rows;
    auto blocks = static_cast<unsigned>((count + threads - 1) / threads);
    axpy<<<blocks, threads, 0, static_cast<cudaStream_t>(call->stream)>>>(
        count, *static_cast<const double *>(call->args),
        static_cast<const double *>(call->data[0].ptr), static_cast<double *>(call->data[1].ptr));
    return 0;
}

covey_function *const axpy_cuda = launch;
