// The device functions that test_cuda_files.c loads.
#include <covey/types.h>

struct terms {
    char tiny;
    double real;
    short small;
};

extern "C" __global__ void by_members(int64_t *x, char tiny, double real, short small)
{
    *x += tiny + static_cast<int64_t>(real) + small;
}

extern "C" __global__ void by_struct(int64_t *x, terms given)
{
    *x += given.tiny + static_cast<int64_t>(given.real) + given.small;
}

extern "C" __global__ void by_data(covey_data x)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < x.rows * x.columns)
        static_cast<int64_t *>(x.ptr)[i % x.rows + i / x.rows * x.stride]++;
}

extern "C" __global__ void without_parameters()
{
}

// Each thread adds one, by way of the last word of its block's shared memory.
extern "C" __global__ void count_threads(unsigned long long *x, size_t shared_bytes)
{
    extern __shared__ unsigned words[];
    volatile unsigned *last = &words[shared_bytes / sizeof *words - 1];
    *last = 1;
    __syncthreads();
    atomicAdd(x, *last);
}

extern "C" __global__ void count_slowly(int64_t *counts)
{
    for (long long start = clock64(); clock64() - start < 40000000;)
        ;
    counts[0]++;
}

extern "C" __global__ void count_quickly(int64_t *counts)
{
    counts[1]++;
}

__global__ void mangled(int64_t *x)
{
    ++*x;
}
