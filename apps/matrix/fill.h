/* Setting all of this rank's elements of a matrix. */
#ifndef APPS_MATRIX_FILL_H
#define APPS_MATRIX_FILL_H

#include "common/random.h"
#include "matrix/matrix.h"

/* Uniform in [-1, 1), and the same for any tiles and any number of ranks. */
static inline double random_element(uint64_t seed, size_t row, size_t column)
{
    return random_signed(random_bits(seed, column), row);
}

/* With random_element, rounded to the matrix's precision. */
void matrix_fill_random(const struct matrix *matrix, uint64_t seed);

void matrix_fill_constant(const struct matrix *matrix, double value);

#endif
