/* The product and the sum of tiles on a CPU, through OpenBLAS. */
#include "gemm/kernel.h"

#include <cblas.h>

static int gemm_cpu(const covey_call *call)
{
    const struct gemm_arguments *arguments = call->args;
    const covey_data *a = &call->data[0];
    const covey_data *b = &call->data[1];
    const covey_data *c = &call->data[2];
    if (c->element_size == sizeof(float))
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)c->rows, (int)c->columns,
                    (int)a->columns, 1, a->ptr, (int)a->stride, b->ptr, (int)b->stride,
                    (float)arguments->beta, c->ptr, (int)c->stride);
    else
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)c->rows, (int)c->columns,
                    (int)a->columns, 1, a->ptr, (int)a->stride, b->ptr, (int)b->stride,
                    arguments->beta, c->ptr, (int)c->stride);
    return 0;
}

static double gemm_work(const covey_call *call)
{
    const covey_data *c = &call->data[2];
    return 2 * (double)c->rows * (double)c->columns * (double)call->data[0].columns;
}

covey_status gemm_kernel_create(covey_runtime *runtime, size_t element_size, covey_kernel **kernel)
{
    /* Two names, because a model's rate for one precision says little about the other. */
    const char *name = element_size == sizeof(float) ? "gemm_single" : "gemm_double";
    return covey_kernel_create(runtime,
                               &COVEY_KERNEL(.name = name, .cpu = gemm_cpu, .cuda = gemm_cuda,
                                             .work = gemm_work, .is_movable = true),
                               kernel);
}

static int sum_cpu(const covey_call *call)
{
    const covey_data *part = &call->data[0];
    const covey_data *c = &call->data[1];
    for (size_t j = 0; j < c->columns; j++) {
        if (c->element_size == sizeof(float))
            cblas_saxpy((int)c->rows, 1, (float *)part->ptr + j * part->stride, 1,
                        (float *)c->ptr + j * c->stride, 1);
        else
            cblas_daxpy((int)c->rows, 1, (double *)part->ptr + j * part->stride, 1,
                        (double *)c->ptr + j * c->stride, 1);
    }
    return 0;
}

covey_status sum_kernel_create(covey_runtime *runtime, covey_kernel **kernel)
{
    return covey_kernel_create(runtime, &COVEY_KERNEL(.name = "sum", .cpu = sum_cpu), kernel);
}
