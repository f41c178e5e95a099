/* The Cholesky check accepts LAPACK's factor, and rejects it with one element changed. */
#include "cholesky/problem.h"
#include "cholesky/verify.h"
#include "common/blas.h"
#include "common/job.h"

#include <lapacke.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SIDE = 301, TILE = 70 };

/* The same matrix twice: tiled over the ranks, and whole on each. */
struct fixture {
    struct problem tiled;
    struct problem whole;
    struct block block; /* The whole. */
    struct factor_check check;
};

static void copy_block(const struct block *block, const void *whole)
{
    for (size_t j = 0; j < block->columns; j++)
        for (size_t i = 0; i < block->rows; i++)
            block_set(block, i, j, block_get(whole, block->row + i, block->column + j));
}

/* Row and column i of the generated matrix are scaled by 2 to the power of `slope` times i. */
static struct fixture create(int slope)
{
    struct fixture fixture = {.tiled = problem_describe(SIDE, TILE, (size_t)job_rank_count()),
                              .whole = problem_describe(SIDE, SIDE, 1)};
    fixture.whole.factor.rank = 0;
    fixture.tiled.factor.storage = malloc((size_t)matrix_bytes(&fixture.tiled.factor) + 1);
    fixture.whole.factor.storage = malloc((size_t)matrix_bytes(&fixture.whole.factor));
    problem_reset(&fixture.whole);
    fixture.block = matrix_tile(&fixture.whole.factor, 0, 0);
    for (size_t j = 0; j < SIDE; j++)
        for (size_t i = j; i < SIDE; i++)
            block_set(&fixture.block, i, j,
                      ldexp(block_get(&fixture.block, i, j), slope * (int)(i + j)));
    matrix_visit(&fixture.tiled.factor, copy_block, &fixture.block);
    assert_int_equal(factor_check_create(&fixture.check, &fixture.tiled.factor), OUTCOME_OK);
    assert_int_equal(LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', SIDE, fixture.block.ptr, SIDE), 0);
    return fixture;
}

/* `error` is relative to the row's diagonal element. */
static bool accepts_with_error(const struct fixture *fixture, size_t i, size_t j, double error)
{
    double right = block_get(&fixture->block, i, j);
    block_set(&fixture->block, i, j, right + error * block_get(&fixture->block, i, i));
    matrix_visit(&fixture->tiled.factor, copy_block, &fixture->block);
    block_set(&fixture->block, i, j, right);
    failure_forget();
    double residual = 0;
    return factor_check_accepts(&fixture->check, &fixture->tiled.factor, "the test", &residual);
}

static void check(int slope)
{
    const double error = 1e-10;
    struct fixture fixture = create(slope);
    assert_true(accepts_with_error(&fixture, 0, 0, 0));
    assert_false(accepts_with_error(&fixture, 0, 0, error));
    assert_non_null(strstr(failure_message(), "wrong result from the test"));
    assert_false(accepts_with_error(&fixture, SIDE - 1, SIDE - 1, -error));
    assert_false(accepts_with_error(&fixture, SIDE - 1, 0, error));
    assert_false(accepts_with_error(&fixture, 0, SIDE - 1, error));
    assert_false(accepts_with_error(&fixture, SIDE / 2, TILE, NAN));
    assert_false(accepts_with_error(&fixture, SIDE / 2, 0, INFINITY));
    factor_check_free(&fixture.check);
    free(fixture.tiled.factor.storage);
    free(fixture.whole.factor.storage);
}

static void generated(void **state)
{
    (void)state;
    check(0);
}

static void badly_scaled(void **state)
{
    (void)state;
    check(1);
    check(-1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(generated), cmocka_unit_test(badly_scaled)};
    blas_make_serial();
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
