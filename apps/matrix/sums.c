/* Computes sums with plain loops, using neither BLAS nor tasks. */
#include "matrix/sums.h"
#include "common/arithmetic.h"
#include "common/job.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= DBL_MANT_DIG + 11 && LDBL_MAX_EXP >= 4 * DBL_MAX_EXP,
               "long double must round less than double, and hold sums of its products");

/* Columns summed in a register before the row's total, which is slow to store, is updated. */
enum { GROUP = 8 };

struct summation {
    enum row_sum kind;
    const long double *weights;
    long double *sums;
};

static long double sum_group(const struct summation *summation, const struct block *block,
                             size_t row, size_t first, size_t end)
{
    long double sum = 0;
    for (size_t j = first; j < end; j++) {
        long double value = block_get(block, row, j);
        if (summation->kind == SUM_SQUARES)
            sum += value * value;
        else if (summation->kind == SUM_MAGNITUDES)
            sum += fabsl(value) * summation->weights[block->column + j];
        else
            sum += value * summation->weights[block->column + j];
    }
    return sum;
}

static void sum_block(const struct block *block, const void *context)
{
    const struct summation *summation = context;
    for (size_t first = 0; first < block->columns; first += GROUP) {
        size_t end = smaller(first + GROUP, block->columns);
        for (size_t i = 0; i < block->rows; i++)
            summation->sums[block->row + i] += sum_group(summation, block, i, first, end);
    }
}

static void add_over_ranks(long double *values, size_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void matrix_sum_rows(const struct matrix *matrix, enum row_sum kind, const long double *weights,
                     long double *sums)
{
    memset(sums, 0, matrix->rows.extent * sizeof *sums);
    struct summation summation = {kind, weights, sums};
    matrix_visit_by_rows(matrix, sum_block, &summation);
    add_over_ranks(sums, matrix->rows.extent);
}

static void sum_down_block(const struct block *block, const void *context)
{
    const struct summation *summation = context;
    for (size_t j = 0; j < block->columns; j++) {
        long double sum = 0;
        for (size_t i = 0; i < block->rows; i++)
            sum += block_get(block, i, j) * summation->weights[block->row + i];
        summation->sums[block->column + j] += sum;
    }
}

void matrix_sum_columns(const struct matrix *matrix, const long double *weights, long double *sums)
{
    memset(sums, 0, matrix->columns.extent * sizeof *sums);
    matrix_visit(matrix, sum_down_block, &(struct summation){SUM_PRODUCTS, weights, sums});
    add_over_ranks(sums, matrix->columns.extent);
}

void matrix_diagonal(const struct matrix *matrix, long double *diagonal)
{
    memset(diagonal, 0, matrix->rows.extent * sizeof *diagonal);
    for (size_t k = 0; k < axis_tiles(&matrix->rows); k++) {
        if (matrix_owner(matrix, k, k) != matrix->rank)
            continue;
        struct block tile = matrix_tile(matrix, k, k);
        for (size_t i = 0; i < tile.rows; i++)
            diagonal[tile.row + i] = block_get(&tile, i, i);
    }
    add_over_ranks(diagonal, matrix->rows.extent);
}

outcome matrix_frobenius(const struct matrix *matrix, double *norm)
{
    long double *squares = malloc(matrix->rows.extent * sizeof *squares);
    outcome result = job_agree(squares ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result) {
        matrix_sum_rows(matrix, SUM_SQUARES, NULL, squares);
        long double total = 0;
        for (size_t i = 0; i < matrix->rows.extent; i++)
            total += squares[i];
        *norm = (double)sqrtl(total);
    }
    free(squares);
    return result;
}
