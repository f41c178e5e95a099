/* The tile product on a GPU, through cuBLAS. */
#include "gemm/kernel.h"

#include <covey/cublas.h>

static int launch(const covey_call *call)
{
    const struct gemm_arguments *arguments = call->args;
    const covey_data *a = &call->data[0];
    const covey_data *b = &call->data[1];
    const covey_data *c = &call->data[2];
    if (c->element_size == sizeof(float)) {
        const float alpha = 1;
        const float beta = (float)arguments->beta;
        return (int)cublasSgemm(covey_cublas(call), CUBLAS_OP_N, CUBLAS_OP_N, (int)c->rows,
                                (int)c->columns, (int)a->columns, &alpha, a->ptr, (int)a->stride,
                                b->ptr, (int)b->stride, &beta, c->ptr, (int)c->stride);
    }
    const double alpha = 1;
    return (int)cublasDgemm(covey_cublas(call), CUBLAS_OP_N, CUBLAS_OP_N, (int)c->rows,
                            (int)c->columns, (int)a->columns, &alpha, a->ptr, (int)a->stride,
                            b->ptr, (int)b->stride, &arguments->beta, c->ptr, (int)c->stride);
}

covey_function *const gemm_cuda = launch;
