/* The ways in which the gemm case multiplies. */
#ifndef BENCH_GEMM_CASE_CONTENDERS_H
#define BENCH_GEMM_CASE_CONTENDERS_H

#include "contest.h"
#include "gemm/product.h"
#include "gpu.h"

/* The libraries' handles, made on first use and kept so that later runs find them warm. */
struct gpu_libraries {
    struct cublasContext *cublas;
    struct cublasXtContext *xt;
};

struct gemm_run {
    struct app *app;
    const struct machine *machine;
    struct gpu_libraries *gpu_libraries;
    struct product product; /* Filled, in the contender's layout. */
    size_t block;
    bool counts;
};

/* Computes C += A·B in host memory and times it. Collective, except for those that have the whole
 * of each matrix on rank 0: only that rank calls them. */
typedef outcome gemm_function(struct gemm_run *run, double *seconds);

gemm_function gemm_covey;
gemm_function gemm_covey_cold;
gemm_function gemm_openblas;

OPTIONAL gemm_function gemm_scalapack;
OPTIONAL gemm_function gemm_starpu;
OPTIONAL gemm_function gemm_cublasxt;
OPTIONAL gemm_function gemm_cublas_resident;
OPTIONAL void gpu_libraries_close(struct gpu_libraries *libraries);

#endif
