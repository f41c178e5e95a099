/* Checking a factor through a random vector x: L·(Lᵀ·x) must equal A·x to rounding. All calls but
 * factor_check_bytes and factor_check_free are collective. */
#ifndef APPS_CHOLESKY_VERIFY_H
#define APPS_CHOLESKY_VERIFY_H

#include "matrix/matrix.h"

struct factor_check {
    long double *scale;    /* The roots of A's diagonal. */
    long double *probe;    /* x */
    long double *expected; /* A·x */
    long double *halfway;
    long double *actual;
};

/* The memory that a check takes on each rank. */
double factor_check_bytes(size_t n);

/* `lower` is A's lower triangle under zeros. Call factor_check_free even if this fails. */
outcome factor_check_create(struct factor_check *check, const struct matrix *lower);

/* Whether `factor`, in any layout, is L under zeros. If not, records why, blaming `who`.
 * `residual` estimates the worst row's typical element of A - L·Lᵀ, with A scaled to a unit
 * diagonal. */
bool factor_check_accepts(const struct factor_check *check, const struct matrix *factor,
                          const char *who, double *residual);

/* Accepts a zeroed struct. */
void factor_check_free(struct factor_check *check);

#endif
