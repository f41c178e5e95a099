/* The CUDA function of the kernel in cpu_and_cuda.c. */
#include <covey/covey.h>

static __global__ void relax(double *x, size_t count, size_t first)
{
    size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count)
        x[i] = (x[i] + static_cast<double>(first + i)) / 2;
}

/* Runs on the host: `args` is in host memory and `ptr` on the GPU. It launches on Covey's stream
 * and does not wait. Covey notices a launch that fails. */
extern "C" int relax_cuda(const covey_call *call)
{
    const unsigned threads = 256;
    const covey_data &tile = call->data[0];
    auto blocks = static_cast<unsigned>((tile.rows + threads - 1) / threads);
    relax<<<blocks, threads, 0, static_cast<cudaStream_t>(call->stream)>>>(
        static_cast<double *>(tile.ptr), tile.rows,
        static_cast<const covey_position *>(call->args)->row);
    return 0;
}
