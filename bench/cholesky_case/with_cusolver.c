/* The factorisation by one cusolverDnDpotrf, between copies from and to pinned host memory. */
#include "cholesky_case/contenders.h"
#include "common/arithmetic.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>

struct device_problem {
    cusolverDnHandle_t handle;
    int n;
    void *matrix;
    void *workspace;
    int workspace_doubles;
    void *info;
};

static outcome cusolver_outcome(cusolverStatus_t status, const char *call)
{
    return status ? FAILURE(OUTCOME_FAILED, "%s returned %d", call, (int)status) : OUTCOME_OK;
}

#define CUSOLVER(function, ...) cusolver_outcome(function(__VA_ARGS__), #function)

void gpu_solver_close(struct gpu_solver *solver)
{
    if (solver->handle)
        cusolverDnDestroy(solver->handle);
    solver->handle = NULL;
}

static outcome allocate(struct device_problem *device, struct cholesky_run *run)
{
    const struct matrix *factor = &run->problem.factor;
    outcome result = CUDA(cudaSetDevice, run->machine->gpus[0]);
    if (!result && !run->gpu_solver->handle)
        result = CUSOLVER(cusolverDnCreate, &run->gpu_solver->handle);
    device->handle = run->gpu_solver->handle;
    device->n = (int)factor->rows.extent;
    if (!result)
        result = CUDA(cudaMalloc, &device->matrix, (size_t)matrix_bytes(factor));
    if (!result)
        result = CUSOLVER(cusolverDnDpotrf_bufferSize, device->handle, CUBLAS_FILL_MODE_LOWER,
                          device->n, device->matrix, device->n, &device->workspace_doubles);
    if (!result)
        result = CUDA(cudaMalloc, &device->workspace,
                      (size_t)device->workspace_doubles * sizeof(double));
    return result ? result : CUDA(cudaMalloc, &device->info, sizeof(int));
}

/* Only the panels on and below the diagonal, which is half the time of copying the square. */
static outcome copy_lower(double *to, const double *from, size_t n)
{
    const size_t panel = 256;
    size_t pitch = n * sizeof(double);
    outcome result = OUTCOME_OK;
    for (size_t first = 0; first < n && !result; first += panel) {
        size_t corner = first * (n + 1);
        result =
            CUDA(cudaMemcpy2DAsync, to + corner, pitch, from + corner, pitch,
                 (n - first) * sizeof(double), smaller(panel, n - first), cudaMemcpyDefault, 0);
    }
    return result ? result : gpu_synchronize();
}

static outcome factor_resident(const struct device_problem *device)
{
    int info = 0;
    outcome result = CUSOLVER(cusolverDnDpotrf, device->handle, CUBLAS_FILL_MODE_LOWER, device->n,
                              device->matrix, device->n, device->workspace,
                              device->workspace_doubles, device->info);
    if (!result)
        result = CUDA(cudaMemcpy, &info, device->info, sizeof info, cudaMemcpyDeviceToHost);
    if (!result && info)
        result = FAILURE(OUTCOME_FAILED, "cusolverDnDpotrf stopped at pivot %d", info);
    return result;
}

static outcome factor(struct cholesky_run *run, double *whole_seconds, double *resident_seconds)
{
    struct device_problem device = {0};
    double *home = run->problem.factor.storage;
    size_t n = run->problem.factor.rows.extent;
    problem_reset(&run->problem);
    outcome result = allocate(&device, run);
    double start = MPI_Wtime();
    if (!result)
        result = copy_lower(device.matrix, home, n);
    double arrival = MPI_Wtime();
    if (!result)
        result = factor_resident(&device);
    *resident_seconds = MPI_Wtime() - arrival;
    if (!result)
        result = copy_lower(home, device.matrix, n);
    *whole_seconds = MPI_Wtime() - start;
    cudaFree(device.info);
    cudaFree(device.workspace);
    cudaFree(device.matrix);
    return result;
}

outcome cholesky_cusolver(struct cholesky_run *run, double *seconds)
{
    double resident_seconds = 0;
    return factor(run, seconds, &resident_seconds);
}

outcome cholesky_cusolver_resident(struct cholesky_run *run, double *seconds)
{
    double whole_seconds = 0;
    return factor(run, &whole_seconds, seconds);
}
