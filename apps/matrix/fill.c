/* Fills matrices in parallel. */
#include "matrix/fill.h"

static void fill_random(const struct block *shared, const void *context)
{
    /* With copies, the compiler knows that the stores change neither. */
    const struct block block = *shared;
    uint64_t seed = *(const uint64_t *)context;
    for (size_t j = 0; j < block.columns; j++)
        for (size_t i = 0; i < block.rows; i++)
            block_set(&block, i, j, random_element(seed, block.row + i, block.column + j));
}

static void fill_constant(const struct block *block, const void *context)
{
    double value = *(const double *)context;
    for (size_t j = 0; j < block->columns; j++)
        for (size_t i = 0; i < block->rows; i++)
            block_set(block, i, j, value);
}

void matrix_fill_random(const struct matrix *matrix, uint64_t seed)
{
    matrix_visit(matrix, fill_random, &seed);
}

void matrix_fill_constant(const struct matrix *matrix, double value)
{
    matrix_visit(matrix, fill_constant, &value);
}
