/* Verifies a product in extended precision, with a rounding bound for each row.
 *
 * Rounding leaves errors |E| <= g (|C0| + |A||B|) in C, for a growth g given below. The signs of x
 * are random and |x| <= 1, so by Hoeffding's inequality element i of E·x exceeds 8 times the 2-norm
 * of E's row i with a probability below 3e-14. That norm is at most g (|C0(i,:)| + the sum over l
 * of |A(i,l)| |B(l,:)|), with 2-norms of rows. One wrong element moves C·x by half its error or
 * more, since |x| >= 1/2. */
#include "gemm/verify.h"
#include "common/arithmetic.h"
#include "common/job.h"
#include "common/random.h"
#include "matrix/sums.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { PROBE_SEED = 101, DEVIATIONS = 8 };

static size_t vector_elements(struct sides sides)
{
    return sides.n + 2 * sides.m + larger(sides.m, sides.k);
}

double verifier_bytes(struct sides sides)
{
    return (double)vector_elements(sides) * sizeof(long double);
}

/* For any data and any order of summation, k + 1 roundings can add up. In generated data the terms
 * have random signs: partial sums grow as the root of k, their errors add as the root of k, and
 * the total stays under half a rounding of |A||B|, which grows as k. Without that, single precision
 * would hide a wrong element from k of about a thousand. */
static long double error_growth(const struct product *product)
{
    bool is_single = product->c.element_size == sizeof(float);
    long double unit = is_single ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
    long double roundings = product->is_generated ? 4 : (long double)product_sides(product).k + 1;
    return expm1l(roundings * log1pl(unit));
}

/* What underflow can add to the 2-norm of a row of errors. */
static long double underflow_bound(const struct product *product)
{
    struct sides sides = product_sides(product);
    long double smallest = product->c.element_size == sizeof(float) ? FLT_MIN : DBL_MIN;
    return smallest * (long double)sides.k * sqrtl((long double)sides.n);
}

static void row_norms(const struct matrix *matrix, long double *norms)
{
    matrix_sum_rows(matrix, SUM_SQUARES, NULL, norms);
    for (size_t i = 0; i < matrix->rows.extent; i++)
        norms[i] = sqrtl(norms[i]);
}

static void find_expected(const struct verifier *verifier, const struct product *product)
{
    matrix_sum_rows(&product->b, SUM_PRODUCTS, verifier->probe, verifier->scratch);
    matrix_sum_rows(&product->a, SUM_PRODUCTS, verifier->scratch, verifier->expected);
    if (!product->is_generated)
        return;
    matrix_sum_rows(&product->c, SUM_PRODUCTS, verifier->probe, verifier->scratch);
    for (size_t i = 0; i < product->c.rows.extent; i++)
        verifier->expected[i] += verifier->scratch[i];
}

static void find_tolerance(const struct verifier *verifier, const struct product *product)
{
    row_norms(&product->b, verifier->scratch);
    matrix_sum_rows(&product->a, SUM_MAGNITUDES, verifier->scratch, verifier->tolerance);
    if (product->is_generated)
        row_norms(&product->c, verifier->scratch);
    /* The second term covers this file's own sums, whose terms have random signs. */
    long double growth =
        error_growth(product) + LDBL_EPSILON * sqrtl((long double)product->c.columns.extent);
    long double underflow = underflow_bound(product);
    for (size_t i = 0; i < product->c.rows.extent; i++) {
        long double initial = product->is_generated ? verifier->scratch[i] : 0;
        verifier->tolerance[i] =
            DEVIATIONS * (growth * (verifier->tolerance[i] + initial) + underflow);
    }
}

outcome verifier_create(struct verifier *verifier, const struct product *product)
{
    struct sides sides = product_sides(product);
    *verifier = (struct verifier){.probe = calloc(vector_elements(sides), sizeof(long double))};
    outcome result = job_agree(verifier->probe ? OUTCOME_OK : OUT_OF_MEMORY());
    if (result)
        return result;
    verifier->expected = verifier->probe + sides.n;
    verifier->tolerance = verifier->expected + sides.m;
    verifier->scratch = verifier->tolerance + sides.m;
    for (size_t j = 0; j < sides.n; j++) {
        double value = random_signed(PROBE_SEED, j);
        verifier->probe[j] = (value + copysign(1, value)) / 2;
    }
    find_expected(verifier, product);
    find_tolerance(verifier, product);
    return OUTCOME_OK;
}

static outcome check_row(const struct verifier *verifier, size_t row, const char *who)
{
    long double error = fabsl(verifier->scratch[row] - verifier->expected[row]);
    if (!isfinite(error))
        return FAILURE(OUTCOME_FAILED,
                       "wrong result from %s: row %zu of C overflowed or is not a number", who,
                       row + 1);
    if (error > verifier->tolerance[row])
        return FAILURE(OUTCOME_FAILED,
                       "wrong result from %s: row %zu of C is off by %.3Lg, where rounding "
                       "explains %.3Lg",
                       who, row + 1, error, verifier->tolerance[row]);
    return OUTCOME_OK;
}

bool verifier_accepts(const struct verifier *verifier, const struct matrix *result, const char *who)
{
    matrix_sum_rows(result, SUM_PRODUCTS, verifier->probe, verifier->scratch);
    outcome verdict = OUTCOME_OK;
    for (size_t i = 0; i < result->rows.extent && !verdict; i++)
        verdict = check_row(verifier, i, who);
    return job_agree(verdict) == OUTCOME_OK;
}

void verifier_free(struct verifier *verifier)
{
    free(verifier->probe);
    *verifier = (struct verifier){0};
}
