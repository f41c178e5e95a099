/* The product by cuBLASXt from pinned host memory, and by cuBLAS on data already on the GPU. */
#include "gemm_case/contenders.h"

#include <cublasXt.h>
#include <cuda_runtime_api.h>
#include <string.h>

static const double one = 1;

static outcome cublas_outcome(cublasStatus_t status, const char *call)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return OUTCOME_OK;
    return FAILURE(OUTCOME_FAILED, "%s: %s", call, cublasGetStatusString(status));
}

#define CUBLAS(function, ...) cublas_outcome(function(__VA_ARGS__), #function)

void gpu_libraries_close(struct gpu_libraries *libraries)
{
    if (libraries->xt)
        cublasXtDestroy(libraries->xt);
    if (libraries->cublas)
        cublasDestroy(libraries->cublas);
    *libraries = (struct gpu_libraries){0};
}

static outcome open_xt(const struct machine *machine, cublasXtHandle_t *handle)
{
    int gpus[MOST_GPUS];
    memcpy(gpus, machine->gpus, sizeof gpus);
    outcome result = CUBLAS(cublasXtCreate, handle);
    return result ? result : CUBLAS(cublasXtDeviceSelect, *handle, machine->gpu_count, gpus);
}

outcome gemm_cublasxt(struct gemm_run *run, double *seconds)
{
    const struct product *product = &run->product;
    size_t n = product->c.rows.extent;
    cublasXtHandle_t *handle = &run->gpu_libraries->xt;
    outcome result = *handle ? OUTCOME_OK : open_xt(run->machine, handle);
    if (!result)
        result = CUBLAS(cublasXtSetBlockDim, *handle, (int)run->block);
    if (result)
        return result;
    /* The call returns when C is back in host memory. */
    double start = MPI_Wtime();
    result = CUBLAS(cublasXtDgemm, *handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
                    product->a.storage, n, product->b.storage, n, &one, product->c.storage, n);
    *seconds = MPI_Wtime() - start;
    return result;
}

static outcome time_resident(cublasHandle_t handle, int n, void *const copies[3], double *seconds)
{
    outcome result = gpu_synchronize();
    double start = MPI_Wtime();
    if (!result)
        result = CUBLAS(cublasDgemm, handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, copies[0], n,
                        copies[1], n, &one, copies[2], n);
    if (!result)
        result = gpu_synchronize();
    *seconds = MPI_Wtime() - start;
    return result;
}

outcome gemm_cublas_resident(struct gemm_run *run, double *seconds)
{
    const struct product *product = &run->product;
    const void *originals[] = {product->a.storage, product->b.storage, product->c.storage};
    size_t bytes = (size_t)matrix_bytes(&product->c);
    cublasHandle_t *handle = &run->gpu_libraries->cublas;
    outcome result = CUDA(cudaSetDevice, run->machine->gpus[0]);
    if (!result && !*handle)
        result = CUBLAS(cublasCreate, handle);

    void *copies[3] = {0};
    for (size_t i = 0; i < 3 && !result; i++) {
        result = CUDA(cudaMalloc, &copies[i], bytes);
        if (!result)
            result = CUDA(cudaMemcpy, copies[i], originals[i], bytes, cudaMemcpyHostToDevice);
    }
    if (!result)
        result = time_resident(*handle, (int)product->c.rows.extent, copies, seconds);
    if (!result)
        result = CUDA(cudaMemcpy, product->c.storage, copies[2], bytes, cudaMemcpyDeviceToHost);
    for (size_t i = 0; i < 3; i++)
        cudaFree(copies[i]);
    return result;
}
