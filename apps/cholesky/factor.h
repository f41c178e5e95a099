/* A tiled Cholesky factorisation as a task program. All calls are collective. */
#ifndef APPS_CHOLESKY_FACTOR_H
#define APPS_CHOLESKY_FACTOR_H

#include "cholesky/kernels.h"
#include "cholesky/problem.h"
#include "common/measure.h"

struct factorisation {
    covey_runtime *runtime;
    const struct problem *problem;
    covey_kernel *kernels[STEP_COUNT];
    /* LAPACK's `info` for each diagonal tile. A GPU knows it only after the task's launch has
     * returned, so it is data and not a kernel's status. */
    int *infos;
    covey_array *info_array;
    bool has_gpus;
};

/* For a problem whose factor is shared. `workload` refers to `factorisation`, and both are good
 * until the runtime closes. */
outcome factor_prepare(struct factorisation *factorisation, covey_runtime *runtime,
                       const struct problem *problem, struct workload *workload);

/* After a run. Fails, calling the matrix `name`, if it proved not to be positive definite. */
outcome factor_check_definite(const struct factorisation *factorisation, const char *name);

#endif
