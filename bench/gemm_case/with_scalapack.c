/* The product by ScaLAPACK's pdgemm, with threaded BLAS where a rank has several cores. */
#include "common/arithmetic.h"
#include "gemm_case/contenders.h"

/* ScaLAPACK installs no C header. */
int Csys2blacs_handle(MPI_Comm comm);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridexit(int context);
void pdgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
             const int *k, const double *alpha, const double *a, const int *a_row,
             const int *a_column, const int *a_descriptor, const double *b, const int *b_row,
             const int *b_column, const int *b_descriptor, const double *beta, double *c,
             const int *c_row, const int *c_column, const int *c_descriptor);

outcome gemm_scalapack(struct gemm_run *run, double *seconds)
{
    const struct product *product = &run->product;
    const struct matrix *c = &product->c;
    int context = Csys2blacs_handle(MPI_COMM_WORLD);
    Cblacs_gridinit(&context, "Row", (int)c->rows.grid, (int)c->columns.grid);

    /* The matrices are square, so one descriptor fits all three. */
    const int dense = 1;
    int n = (int)c->rows.extent;
    int block = (int)run->block;
    int stride = (int)larger(matrix_local_rows(c), 1);
    const int descriptor[] = {dense, context, n, n, block, block, 0, 0, stride};
    const int first = 1;
    const double one = 1;

    cores_enter_with_blas(&run->machine->own);
    double start = job_clock_start();
    pdgemm_("N", "N", &n, &n, &n, &one, product->a.storage, &first, &first, descriptor,
            product->b.storage, &first, &first, descriptor, &one, c->storage, &first, &first,
            descriptor);
    *seconds = job_clock_stop(start);
    cores_leave();
    Cblacs_gridexit(context);
    return OUTCOME_OK;
}
