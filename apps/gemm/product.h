/* The three matrices of C += A·B, and how they are cut and spread. */
#ifndef APPS_GEMM_PRODUCT_H
#define APPS_GEMM_PRODUCT_H

#include "matrix/matrix.h"

/* A is m x k, B is k x n and C is m x n. */
struct sides {
    size_t m;
    size_t n;
    size_t k;
};

struct grid {
    size_t rows;
    size_t columns;
};

struct product {
    struct matrix a;
    struct matrix b;
    struct matrix c;
    int home; /* Of every task, as in covey_task: 0 leaves each to the owner of its tile of C. */
    bool is_generated; /* Random data and C += A·B, rather than the user's data and C = A·B. */
};

/* The grid of all the job's ranks on which each needs the least of A and B. */
struct grid product_grid(struct sides sides);

/* Among how many k is shared: A's columns are dealt over the grid's columns, B's rows over its
 * rows. */
size_t grid_depth_sharers(struct grid grid);

/* Describes this rank's share of a generated product, without storage. */
struct product product_describe(struct sides sides, struct sides tile, struct grid grid,
                                size_t element_size);

struct sides product_sides(const struct product *product);
double product_flops(struct sides sides);

/* What this rank stores of all three matrices. */
double product_bytes(const struct product *product);

/* Collective. matrix_share for all three. */
outcome product_share(struct product *product, covey_runtime *runtime);

/* Fills A and B with their random values. */
void product_generate(const struct product *product);

/* Gives C the value from which a run starts. */
void product_reset(const struct product *product);

#endif
