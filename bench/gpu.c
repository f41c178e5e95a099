/* The CUDA calls that several cases share. */
#include "gpu.h"

#include <cuda_runtime_api.h>

outcome cuda_outcome(int error, const char *call)
{
    if (error == cudaSuccess)
        return OUTCOME_OK;
    return FAILURE(OUTCOME_FAILED, "%s: %s", call, cudaGetErrorString((cudaError_t)error));
}

outcome gpu_synchronize(void)
{
    return cuda_outcome((int)cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

outcome gpu_pin(const struct machine *machine, void *ptr, size_t bytes)
{
    outcome result = CUDA(cudaSetDevice, machine->gpus[0]);
    return result ? result : CUDA(cudaHostRegister, ptr, bytes, cudaHostRegisterPortable);
}

void gpu_unpin(void *ptr)
{
    cudaHostUnregister(ptr);
}

size_t gpu_free_bytes(const struct machine *machine)
{
    size_t available = 0;
    size_t total = 0;
    if (cudaSetDevice(machine->gpus[0]) != cudaSuccess ||
        cudaMemGetInfo(&available, &total) != cudaSuccess)
        return 0;
    return available;
}
