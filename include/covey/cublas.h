/* A cuBLAS handle for a CUDA kernel. It is inline so that only programs that use it link cuBLAS. */
#ifndef COVEY_CUBLAS_H
#define COVEY_CUBLAS_H

#include <covey/kernel.h>
#include <cublas_v2.h>

static inline void *covey_internal_cublas_create(const covey_call *call)
{
    cublasHandle_t handle = NULL;
    if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS)
        return NULL;
    if (cublasSetStream(handle, (cudaStream_t)call->stream) != CUBLAS_STATUS_SUCCESS) {
        cublasDestroy(handle);
        return NULL;
    }
    return handle;
}

static inline void covey_internal_cublas_destroy(void *handle)
{
    cublasDestroy((cublasHandle_t)handle);
}

/* The handle bound to call->stream, or NULL, which cuBLAS calls answer with an error. */
static inline cublasHandle_t covey_cublas(const covey_call *call)
{
    static const covey_resource resource = {sizeof(covey_resource), "covey.cublas",
                                            covey_internal_cublas_create,
                                            covey_internal_cublas_destroy};
    return (cublasHandle_t)covey_call_resource(call, &resource);
}

#endif
