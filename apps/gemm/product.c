/* Describes and fills the matrices of a product. */
#include "gemm/product.h"
#include "common/job.h"
#include "matrix/fill.h"

#include <math.h>

enum { SEED_A = 1, SEED_B, SEED_C };

struct grid product_grid(struct sides sides)
{
    size_t ranks = (size_t)job_rank_count();
    struct grid best = {1, ranks};
    for (size_t rows = 2; rows <= ranks; rows++) {
        size_t columns = ranks / rows;
        /* A rank reads m / rows of A's rows and n / columns of B's columns; times `ranks`: */
        if (rows * columns == ranks &&
            sides.m * columns + sides.n * rows < sides.m * best.columns + sides.n * best.rows)
            best = (struct grid){rows, columns};
    }
    return best;
}

size_t grid_depth_sharers(struct grid grid)
{
    size_t multiple = grid.columns;
    while (multiple % grid.rows != 0)
        multiple += grid.columns;
    return multiple;
}

struct product product_describe(struct sides sides, struct sides tile, struct grid grid,
                                size_t element_size)
{
    struct matrix c = {.name = "C",
                       .rows = {sides.m, tile.m, grid.rows},
                       .columns = {sides.n, tile.n, grid.columns},
                       .element_size = element_size,
                       .rank = job_rank()};
    struct product product = {.a = c, .b = c, .c = c, .is_generated = true};
    product.a.name = "A";
    product.a.columns = (struct axis){sides.k, tile.k, grid.columns};
    product.b.name = "B";
    product.b.rows = (struct axis){sides.k, tile.k, grid.rows};
    return product;
}

struct sides product_sides(const struct product *product)
{
    return (struct sides){product->c.rows.extent, product->c.columns.extent,
                          product->a.columns.extent};
}

double product_flops(struct sides sides)
{
    return 2 * (double)sides.m * (double)sides.n * (double)sides.k;
}

double product_bytes(const struct product *product)
{
    return matrix_bytes(&product->a) + matrix_bytes(&product->b) + matrix_bytes(&product->c);
}

outcome product_share(struct product *product, covey_runtime *runtime)
{
    struct matrix *matrices[] = {&product->a, &product->b, &product->c};
    outcome result = OUTCOME_OK;
    for (size_t i = 0; i < 3 && !result; i++)
        result = matrix_check_tiles(matrices[i]);
    for (size_t i = 0; i < 3 && !result; i++)
        result = matrix_share(matrices[i], runtime);
    return result;
}

void product_generate(const struct product *product)
{
    matrix_fill_random(&product->a, SEED_A);
    matrix_fill_random(&product->b, SEED_B);
}

void product_reset(const struct product *product)
{
    /* With NaN, a tile that a run fails to write cannot pass on the previous run's result. */
    if (product->is_generated)
        matrix_fill_random(&product->c, SEED_C);
    else
        matrix_fill_constant(&product->c, NAN);
}
