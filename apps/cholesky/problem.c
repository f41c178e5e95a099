/* Generates or reads the matrix to factor. */
#include "cholesky/problem.h"
#include "common/arithmetic.h"
#include "common/job.h"
#include "matrix/files.h"
#include "matrix/fill.h"
#include "matrix/sums.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SEED = 4 };

/* By how many roundings a file's two triangles may differ, as they do in a computed Bᵀ·D·B. */
enum { ASYMMETRY = 256 };

/* The squarest grid. Columns get the larger side, since their work is spread more evenly. */
static size_t grid_rows(size_t ranks)
{
    size_t best = 1;
    for (size_t rows = 2; rows * rows <= ranks; rows++)
        if (ranks % rows == 0)
            best = rows;
    return best;
}

struct problem problem_describe(size_t n, size_t tile, size_t ranks)
{
    struct matrix matrix = {.name = "A",
                            .rows = {n, tile, grid_rows(ranks)},
                            .columns = {n, tile, ranks / grid_rows(ranks)},
                            .element_size = sizeof(double),
                            .rank = job_rank()};
    return (struct problem){matrix, matrix};
}

double problem_flops(size_t n)
{
    return (double)n * (double)n * (double)n / 3;
}

struct comparison {
    const struct problem *problem; /* Its `factor` holds the transpose of `original`. */
    const char *name;
    const long double *diagonal;
    double tolerance;
};

static outcome compare_pair(const struct comparison *comparison, size_t row, size_t column,
                            double value, double mirrored)
{
    if (isinf(value) || isinf(mirrored))
        return FAILURE(OUTCOME_USAGE, "%s: the repeated entries for (%zu, %zu) overflow when added",
                       comparison->name, row + 1, column + 1);
    if (value == mirrored)
        return OUTCOME_OK;
    long double scale = sqrtl(fabsl(comparison->diagonal[row] * comparison->diagonal[column]));
    if (fabs(value - mirrored) <= comparison->tolerance * scale)
        return OUTCOME_OK;
    return FAILURE(OUTCOME_USAGE,
                   "%s is not symmetric: (%zu, %zu) is %.15g but (%zu, %zu) is %.15g",
                   comparison->name, row + 1, column + 1, value, column + 1, row + 1, mirrored);
}

static outcome compare_tile(const struct comparison *comparison, size_t tile_row,
                            size_t tile_column)
{
    struct block own = matrix_tile(&comparison->problem->original, tile_row, tile_column);
    struct block mirror = matrix_tile(&comparison->problem->factor, tile_row, tile_column);
    outcome result = OUTCOME_OK;
    for (size_t j = 0; j < own.columns; j++)
        for (size_t i = 0; i < own.rows && !result; i++)
            result = compare_pair(comparison, own.row + i, own.column + j, block_get(&own, i, j),
                                  block_get(&mirror, i, j));
    return result;
}

static outcome check_symmetry(const struct problem *problem, const struct reader *reader)
{
    const struct matrix *original = &problem->original;
    long double *diagonal = malloc(original->rows.extent * sizeof *diagonal);
    outcome result = job_agree(diagonal ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        matrix_diagonal(original, diagonal);
    bool is_single = reader->is_npy && reader->npy.element_size == sizeof(float);
    struct comparison comparison = {problem, reader->input.name, diagonal,
                                    ASYMMETRY * (is_single ? FLT_EPSILON : DBL_EPSILON)};
    size_t tiles = axis_tiles(&original->rows);
    for (size_t j = 0; j < tiles; j++)
        for (size_t i = j; i < tiles && !result; i++)
            if (matrix_owner(original, i, j) == original->rank)
                result = compare_tile(&comparison, i, j);
    free(diagonal);
    return job_agree(result);
}

outcome problem_load(struct problem *problem, struct reader *reader)
{
    problem->original.storage = malloc(larger((size_t)matrix_bytes(&problem->original), 1));
    outcome result = job_agree(problem->original.storage ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        result = matrix_load_both_ways(&problem->original, &problem->factor, reader);
    return result ? result : check_symmetry(problem, reader);
}

void problem_free(struct problem *problem)
{
    free(problem->original.storage);
    problem->original.storage = NULL;
}

/* The eigenvalues of the random part lie within about 1.16·√n of zero. A heavier diagonal would
 * make the updates smaller, and so harder to check. */
static void generate_column(double *values, const struct block *block, size_t j, size_t first,
                            size_t n)
{
    size_t column = block->column + j;
    for (size_t i = first; i < block->rows; i++)
        values[i] = random_element(SEED, block->row + i, column);
    if (first < block->rows && block->row + first == column)
        values[first] = 3 * sqrt((double)n);
}

static void reset_block(const struct block *block, const void *context)
{
    const struct problem *problem = context;
    const double *original = problem->original.storage;
    for (size_t j = 0; j < block->columns; j++) {
        double *values = (double *)block->ptr + j * block->stride;
        size_t above = smaller(larger(block->column + j, block->row) - block->row, block->rows);
        memset(values, 0, above * sizeof *values);
        if (original)
            memcpy(values + above, original + (values - (double *)problem->factor.storage) + above,
                   (block->rows - above) * sizeof *values);
        else
            generate_column(values, block, j, above, problem->factor.rows.extent);
    }
}

void problem_reset(const struct problem *problem)
{
    matrix_visit(&problem->factor, reset_block, problem);
}
