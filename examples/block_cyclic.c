/* Covey and ScaLAPACK take turns on one block-cyclic matrix, in the same memory. ScaLAPACK fills A,
 * Covey replaces it by (A + A') / 2, and ScaLAPACK solves a system with the result. */
#include "check.h"

#include <covey/covey.h>
#include <math.h>
#include <stdio.h>

/* ScaLAPACK installs no C header. Its indices count from 1. */
int Csys2blacs_handle(MPI_Comm comm);
void Cblacs_gridinit(int *grid, const char *order, int rows, int columns);
void Cblacs_gridinfo(int grid, int *rows, int *columns, int *row, int *column);
void Cblacs_gridexit(int grid);
int numroc_(const int *n, const int *block, const int *place, const int *source, const int *places);
int indxl2g_(const int *local, const int *block, const int *place, const int *source,
             const int *places);
void pdelset_(double *a, const int *i, const int *j, const int *descriptor, const double *value);
void pdgesv_(const int *n, const int *columns, double *a, const int *a_row, const int *a_column,
             const int *a_descriptor, int *pivots, double *b, const int *b_row, const int *b_column,
             const int *b_descriptor, int *info);

enum { N = 300, BLOCK = 32 };
static const int zero = 0;
static const int one = 1;
static const int n = N;
static const int block = BLOCK;

/* Room for this rank's part of A on any grid. */
static double local_a[N * N];

struct grid {
    int context;
    int rows;
    int columns;
    int row;
    int column;
};

static double element(int i, int j)
{
    return i == j ? N : (double)((7 * i + 3 * j) % 11) / 11;
}

/* Fills A, and by a plain computation the b for which (A + A') / 2 x = b has x = 1, 2, 3... */
static void fill(double *a, const int *a_descriptor, double *b, const int *b_descriptor)
{
    for (int i = 1; i <= N; i++) {
        double sum = 0;
        for (int j = 1; j <= N; j++) {
            pdelset_(a, &i, &j, a_descriptor, &(double){element(i, j)});
            sum += (element(i, j) + element(j, i)) / 2 * j;
        }
        pdelset_(b, &i, &one, b_descriptor, &sum);
    }
}

/* Tiles (i, j) and (j, i), which on the diagonal are the same. The task runs on the owner of the
 * first, and fails unless it gets that tile where ScaLAPACK keeps it. */
static int average_mirrored(const covey_call *call)
{
    const covey_data *lower = &call->data[0];
    const covey_data *upper = &call->data[1];
    if ((uintptr_t)lower->ptr - (uintptr_t)local_a >= sizeof local_a)
        return 1;
    for (size_t j = 0; j < lower->columns; j++)
        for (size_t i = 0; i < lower->rows; i++) {
            double *x = (double *)lower->ptr + i + j * lower->stride;
            double *y = (double *)upper->ptr + j + i * upper->stride;
            *x = *y = (*x + *y) / 2;
        }
    return 0;
}

/* `ptr`, the tile size, the grid and `stride` say what the descriptor says. For a "Col" grid, or a
 * first block that is not on process (0, 0), give `owner` and `tile_ptr` instead. */
static void symmetrise(covey_runtime *runtime, const struct grid *grid, double *a, int stride)
{
    covey_kernel *average;
    covey_array *tiles;
    check(covey_kernel_create(runtime, &COVEY_KERNEL(.name = "average", .cpu = average_mirrored),
                              &average));
    check(covey_array_create(runtime,
                             &COVEY_ARRAY(.ptr = a, .stride = (size_t)stride, .rows = N,
                                          .columns = N, .tile_rows = BLOCK, .tile_columns = BLOCK,
                                          .grid_rows = grid->rows, .grid_columns = grid->columns,
                                          .element_size = sizeof *a),
                             &tiles));
    for (size_t i = 0; i < covey_array_tiles_down(tiles); i++)
        for (size_t j = 0; j <= i; j++)
            check(covey_submit(
                runtime, &COVEY_TASK(average, COVEY_USES(COVEY_UPDATE(covey_tile(tiles, i, j)),
                                                         COVEY_UPDATE(covey_tile(tiles, j, i))))));
    /* After this the memory is ScaLAPACK's again, until the next task on it. */
    check(covey_wait(runtime, COVEY_WAIT_DEFAULT));
}

/* Returns how many of this rank's elements of x are wrong. */
static int solve(covey_runtime *runtime, const struct grid *grid)
{
    int local_rows = numroc_(&n, &block, &grid->row, &zero, &grid->rows);
    int stride = local_rows > 0 ? local_rows : 1;
    const int dense = 1;
    const int a_descriptor[] = {dense, grid->context, N, N, BLOCK, BLOCK, 0, 0, stride};
    const int b_descriptor[] = {dense, grid->context, N, 1, BLOCK, BLOCK, 0, 0, stride};
    static double b[N];
    int pivots[N + BLOCK];
    int info;

    fill(local_a, a_descriptor, b, b_descriptor);
    symmetrise(runtime, grid, local_a, stride);
    pdgesv_(&n, &one, local_a, &one, &one, a_descriptor, pivots, b, &one, &one, b_descriptor,
            &info);

    int wrong = 0;
    for (int i = 1; grid->column == 0 && i <= local_rows; i++) {
        int expected = indxl2g_(&i, &block, &grid->row, &zero, &grid->rows);
        wrong += info != 0 || !(fabs(b[i - 1] - expected) < 1e-9);
    }
    return wrong;
}

int main(int argc, char **argv)
{
    covey_runtime *runtime;
    MPI_Init(&argc, &argv);
    check(covey_open(MPI_COMM_WORLD, NULL, &runtime));

    int sides[2] = {0};
    MPI_Dims_create(covey_rank_count(runtime), 2, sides);
    struct grid grid = {.context = Csys2blacs_handle(MPI_COMM_WORLD)};
    Cblacs_gridinit(&grid.context, "Row", sides[0], sides[1]);
    Cblacs_gridinfo(grid.context, &grid.rows, &grid.columns, &grid.row, &grid.column);

    int wrong = solve(runtime, &grid);
    printf("process (%d, %d) has %d wrong values\n", grid.row, grid.column, wrong);
    Cblacs_gridexit(grid.context);
    check(covey_close(runtime));
    MPI_Finalize();
    return wrong > 0;
}
