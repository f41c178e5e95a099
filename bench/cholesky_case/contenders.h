/* The ways in which the cholesky case factors. */
#ifndef BENCH_CHOLESKY_CASE_CONTENDERS_H
#define BENCH_CHOLESKY_CASE_CONTENDERS_H

#include "cholesky/problem.h"
#include "gpu.h"

/* Made on first use and kept, so that later runs find it warm. */
struct gpu_solver {
    struct cusolverDnContext *handle;
};

struct cholesky_run {
    struct app *app;
    const struct machine *machine;
    struct gpu_solver *gpu_solver;
    struct problem problem; /* In the contender's layout, and not yet filled. */
    bool counts;
};

/* Leaves the factor in host memory, and times that. */
typedef outcome cholesky_function(struct cholesky_run *run, double *seconds);

/* Collective. */
cholesky_function cholesky_covey;

/* Only rank 0 calls these, with the matrix in one tile. */
cholesky_function cholesky_dpotrf;
OPTIONAL cholesky_function cholesky_cusolver;
OPTIONAL cholesky_function cholesky_cusolver_resident;

OPTIONAL void gpu_solver_close(struct gpu_solver *solver);

#endif
