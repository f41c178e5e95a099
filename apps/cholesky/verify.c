/* Verifies a factor in extended precision, with neither tasks nor BLAS.
 *
 * In any order of summation, rounding leaves E = A - L·Lᵀ with |E(i,j)| <= g·d(i)·d(j), where d
 * holds the roots of A's diagonal and g is about n + 1 roundings. Element j of x has a random sign
 * and a size between 1/2 and 1 over d(j). So by Hoeffding's inequality element i of E·x exceeds
 * 8·g·d(i)·√n with a probability below 3e-14, however badly A is scaled or conditioned. */
#include "cholesky/verify.h"
#include "common/job.h"
#include "common/random.h"
#include "matrix/sums.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { PROBE_SEED = 102, DEVIATIONS = 8, VECTORS = 5 };

double factor_check_bytes(size_t n)
{
    return (double)VECTORS * (double)n * sizeof(long double);
}

outcome factor_check_create(struct factor_check *check, const struct matrix *lower)
{
    size_t n = lower->rows.extent;
    long double *room = calloc(VECTORS * n, sizeof *room);
    *check = (struct factor_check){.scale = room};
    outcome result = job_agree(room ? OUTCOME_OK : OUT_OF_MEMORY());
    if (result)
        return result;
    *check = (struct factor_check){room, room + n, room + 2 * n, room + 3 * n, room + 4 * n};
    long double *diagonal = check->actual;
    matrix_diagonal(lower, diagonal);
    for (size_t i = 0; i < n; i++) {
        double value = random_signed(PROBE_SEED, i);
        /* Any other diagonal has no factor to check, and NaN would make the sums very slow. */
        check->scale[i] = diagonal[i] > 0 ? sqrtl(diagonal[i]) : 1;
        check->probe[i] = (value + copysign(1, value)) / 2 / check->scale[i];
    }
    matrix_sum_rows(lower, SUM_PRODUCTS, check->probe, check->expected);
    matrix_sum_columns(lower, check->probe, check->halfway);
    for (size_t i = 0; i < n; i++)
        check->expected[i] += check->halfway[i] - diagonal[i] * check->probe[i];
    return OUTCOME_OK;
}

/* Each step may be off by a rounding, or by an underflow beside the least diagonal element. One
 * step more is for solvers that multiply by a reciprocal, and one for this file's own sums. */
static long double allowance(const struct factor_check *check, size_t n)
{
    long double least = INFINITY;
    for (size_t i = 0; i < n; i++)
        least = fminl(least, check->scale[i]);
    return DEVIATIONS * ((long double)n + 3) * (DBL_EPSILON / 2 + DBL_TRUE_MIN / (least * least));
}

bool factor_check_accepts(const struct factor_check *check, const struct matrix *factor,
                          const char *who, double *residual)
{
    size_t n = factor->rows.extent;
    matrix_sum_columns(factor, check->probe, check->halfway);
    matrix_sum_rows(factor, SUM_PRODUCTS, check->halfway, check->actual);
    long double worst = 0;
    for (size_t i = 0; i < n && !isnan(worst); i++) {
        long double error = fabsl(check->actual[i] - check->expected[i]) / check->scale[i];
        if (isnan(error) || error > worst)
            worst = error;
    }
    *residual = (double)(worst / sqrtl((long double)n));
    long double most = allowance(check, n);
    outcome verdict = OUTCOME_OK;
    if (!(*residual <= most))
        verdict =
            FAILURE(OUTCOME_FAILED,
                    "wrong result from %s: the residual is %.3g, where rounding explains %.3Lg",
                    who, *residual, most);
    return job_agree(verdict) == OUTCOME_OK;
}

void factor_check_free(struct factor_check *check)
{
    free(check->scale);
    *check = (struct factor_check){0};
}
