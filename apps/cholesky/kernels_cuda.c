/* The tasks on a GPU, through cuSOLVER and cuBLAS. */
#include "cholesky/kernels.h"

#include <covey/cublas.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdlib.h>

static const double one = 1;
static const double minus_one = -1;

/* One for each stream. */
struct solver {
    cusolverDnHandle_t handle;
    void *workspace;
    int capacity; /* In doubles. */
};

static void solver_destroy(void *value)
{
    struct solver *solver = value;
    if (solver->handle)
        cusolverDnDestroy(solver->handle);
    cudaFree(solver->workspace);
    free(solver);
}

static void *solver_create(const covey_call *call)
{
    struct solver *solver = calloc(1, sizeof *solver);
    if (solver &&
        (cusolverDnCreate(&solver->handle) || cusolverDnSetStream(solver->handle, call->stream))) {
        solver_destroy(solver);
        return NULL;
    }
    return solver;
}

/* In the stream's order, since an earlier task may still be using the old workspace. */
static bool solver_reserve(struct solver *solver, int doubles, cudaStream_t stream)
{
    if (doubles <= solver->capacity)
        return true;
    void *workspace = NULL;
    if (cudaMallocAsync(&workspace, (size_t)doubles * sizeof(double), stream))
        return false;
    if (solver->workspace)
        cudaFreeAsync(solver->workspace, stream);
    solver->workspace = workspace;
    solver->capacity = doubles;
    return true;
}

static int potrf(const covey_call *call)
{
    static const covey_resource resource = {sizeof(covey_resource), "cholesky.cusolver",
                                            solver_create, solver_destroy};
    struct solver *solver = covey_call_resource(call, &resource);
    if (!solver)
        return CUSOLVER_STATUS_NOT_INITIALIZED;
    const covey_data *a = &call->data[0];
    int doubles = 0;
    cusolverStatus_t status = cusolverDnDpotrf_bufferSize(
        solver->handle, CUBLAS_FILL_MODE_LOWER, (int)a->rows, a->ptr, (int)a->stride, &doubles);
    if (status)
        return (int)status;
    if (!solver_reserve(solver, doubles, call->stream))
        return CUSOLVER_STATUS_ALLOC_FAILED;
    return (int)cusolverDnDpotrf(solver->handle, CUBLAS_FILL_MODE_LOWER, (int)a->rows, a->ptr,
                                 (int)a->stride, solver->workspace, doubles, call->data[1].ptr);
}

static int trsm(const covey_call *call)
{
    const covey_data *l = &call->data[0];
    const covey_data *b = &call->data[1];
    return (int)cublasDtrsm(covey_cublas(call), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER,
                            CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, (int)b->rows, (int)b->columns, &one,
                            l->ptr, (int)l->stride, b->ptr, (int)b->stride);
}

static int syrk(const covey_call *call)
{
    const covey_data *a = &call->data[0];
    const covey_data *c = &call->data[1];
    return (int)cublasDsyrk(covey_cublas(call), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, (int)c->rows,
                            (int)a->columns, &minus_one, a->ptr, (int)a->stride, &one, c->ptr,
                            (int)c->stride);
}

static int gemm(const covey_call *call)
{
    const covey_data *a = &call->data[0];
    const covey_data *b = &call->data[1];
    const covey_data *c = &call->data[2];
    return (int)cublasDgemm(covey_cublas(call), CUBLAS_OP_N, CUBLAS_OP_T, (int)c->rows,
                            (int)c->columns, (int)a->columns, &minus_one, a->ptr, (int)a->stride,
                            b->ptr, (int)b->stride, &one, c->ptr, (int)c->stride);
}

covey_function *const kernels_cuda[STEP_COUNT] = {
    [STEP_POTRF] = potrf, [STEP_TRSM] = trsm, [STEP_SYRK] = syrk, [STEP_GEMM] = gemm};
