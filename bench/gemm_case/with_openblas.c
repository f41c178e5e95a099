/* The product by one threaded OpenBLAS call, on the cores of all the host's ranks. */
#include "gemm_case/contenders.h"

#include <cblas.h>

outcome gemm_openblas(struct gemm_run *run, double *seconds)
{
    const struct product *product = &run->product;
    int n = (int)product->c.rows.extent;
    cores_enter_with_blas(&run->machine->host);
    double start = MPI_Wtime();
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, product->a.storage, n,
                product->b.storage, n, 1, product->c.storage, n);
    *seconds = MPI_Wtime() - start;
    cores_leave();
    return OUTCOME_OK;
}
