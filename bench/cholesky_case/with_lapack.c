/* The factorisation by one threaded dpotrf, on the cores of all the host's ranks. */
#include "cholesky_case/contenders.h"

#include <lapacke.h>

outcome cholesky_dpotrf(struct cholesky_run *run, double *seconds)
{
    const struct matrix *factor = &run->problem.factor;
    lapack_int n = (lapack_int)factor->rows.extent;
    problem_reset(&run->problem);
    cores_enter_with_blas(&run->machine->host);
    double start = MPI_Wtime();
    lapack_int info = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, factor->storage, n);
    *seconds = MPI_Wtime() - start;
    cores_leave();
    return info ? FAILURE(OUTCOME_FAILED, "dpotrf returned %d", (int)info) : OUTCOME_OK;
}
