/* The tasks on a CPU, through LAPACKE and OpenBLAS, and what they cost. */
#include "cholesky/kernels.h"
#include "common/arithmetic.h"

#include <cblas.h>
#include <lapacke.h>

/* OpenBLAS's dtrsm has half the speed of its dgemm, so it gets only strips of this many columns. */
enum { STRIP = 16 };

static double *element(const covey_data *tile, size_t row, size_t column)
{
    return (double *)tile->ptr + row + column * tile->stride;
}

static int potrf(const covey_call *call)
{
    const covey_data *a = &call->data[0];
    *(int *)call->data[1].ptr = (int)LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (lapack_int)a->rows,
                                                         a->ptr, (lapack_int)a->stride);
    return 0;
}

/* Halving, unrolled: a strip that ends the left half of a group of 2, 4, 8... strips is followed by
 * that half's update of the right half. */
static int trsm(const covey_call *call)
{
    const covey_data *l = &call->data[0];
    const covey_data *b = &call->data[1];
    for (size_t first = 0; first < b->columns; first += STRIP) {
        size_t end = smaller(first + STRIP, b->columns);
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)b->rows,
                    (int)(end - first), 1, element(l, first, first), (int)l->stride,
                    element(b, 0, first), (int)b->stride);
        if (end == b->columns)
            break;
        size_t half = (size_t)1 << __builtin_ctzll(end);
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (int)b->rows,
                    (int)smaller(half, b->columns - end), (int)half, -1, element(b, 0, end - half),
                    (int)b->stride, element(l, end, end - half), (int)l->stride, 1,
                    element(b, 0, end), (int)b->stride);
    }
    return 0;
}

static int syrk(const covey_call *call)
{
    const covey_data *a = &call->data[0];
    const covey_data *c = &call->data[1];
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)c->rows, (int)a->columns, -1, a->ptr,
                (int)a->stride, 1, c->ptr, (int)c->stride);
    return 0;
}

static int gemm(const covey_call *call)
{
    const covey_data *a = &call->data[0];
    const covey_data *b = &call->data[1];
    const covey_data *c = &call->data[2];
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (int)c->rows, (int)c->columns,
                (int)a->columns, -1, a->ptr, (int)a->stride, b->ptr, (int)b->stride, 1, c->ptr,
                (int)c->stride);
    return 0;
}

static double elements(const covey_data *tile)
{
    return (double)tile->rows * (double)tile->columns;
}

static double potrf_work(const covey_call *call)
{
    return elements(&call->data[0]) * (double)call->data[0].columns / 3;
}

/* Of trsm and of syrk. */
static double triangle_work(const covey_call *call)
{
    return elements(&call->data[1]) * (double)call->data[0].columns;
}

static double gemm_work(const covey_call *call)
{
    return 2 * elements(&call->data[2]) * (double)call->data[0].columns;
}

covey_status kernels_create(covey_runtime *runtime, covey_kernel *kernels[STEP_COUNT])
{
    covey_kernel_spec specs[STEP_COUNT] = {
        [STEP_POTRF] = COVEY_KERNEL(.name = "potrf", .cpu = potrf, .work = potrf_work),
        [STEP_TRSM] = COVEY_KERNEL(.name = "trsm", .cpu = trsm, .work = triangle_work),
        [STEP_SYRK] = COVEY_KERNEL(.name = "syrk", .cpu = syrk, .work = triangle_work),
        [STEP_GEMM] = COVEY_KERNEL(.name = "gemm", .cpu = gemm, .work = gemm_work)};
    covey_status status = COVEY_OK;
    for (int step = 0; step < STEP_COUNT && !status; step++) {
        specs[step].cuda = kernels_cuda[step];
        specs[step].is_movable = true;
        status = covey_kernel_create(runtime, &specs[step], &kernels[step]);
    }
    return status;
}
