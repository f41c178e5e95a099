// The device code of cuda_file.c. Compile it with nvcc --ptx, --cubin or --fatbin.

// A pointer for each of the task's uses, and then the members of its arguments.
extern "C" __global__ void axpy(const float *x, float *y, float factor, unsigned count)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] += factor * x[i];
}
