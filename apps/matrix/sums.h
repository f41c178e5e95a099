/* Sums over a distributed matrix, in extended precision: what checks are made of. */
#ifndef APPS_MATRIX_SUMS_H
#define APPS_MATRIX_SUMS_H

#include "matrix/matrix.h"

enum row_sum {
    SUM_PRODUCTS,   /* Of element (i, j) times weights[j]: a product with a vector. */
    SUM_MAGNITUDES, /* Of its magnitude times weights[j]. */
    SUM_SQUARES     /* Of its square; `weights` may be NULL. */
};

/* Collective. Every rank gives all the weights, and gets a sum for every row. */
void matrix_sum_rows(const struct matrix *matrix, enum row_sum kind, const long double *weights,
                     long double *sums);

/* Collective. The same for each column, of element (i, j) times weights[i]. */
void matrix_sum_columns(const struct matrix *matrix, const long double *weights, long double *sums);

/* Collective. Gives every rank the diagonal of a square matrix of square tiles. */
void matrix_diagonal(const struct matrix *matrix, long double *diagonal);

/* Collective. Infinite only if the norm itself is beyond a double. */
outcome matrix_frobenius(const struct matrix *matrix, double *norm);

#endif
