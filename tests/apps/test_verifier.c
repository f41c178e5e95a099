/* The GEMM verifier accepts a product made by BLAS, and rejects it with one element changed. */
#include "common/blas.h"
#include "common/job.h"
#include "gemm/verify.h"
#include "matrix/fill.h"
#include "matrix/sums.h"

#include <cblas.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The same product twice: tiled over the ranks, and whole on each. */
struct fixture {
    struct product tiled;
    struct product whole;
    struct verifier verifier;
};

static void allocate(struct product *product)
{
    product->a.storage = malloc((size_t)matrix_bytes(&product->a) + 1);
    product->b.storage = malloc((size_t)matrix_bytes(&product->b) + 1);
    product->c.storage = malloc((size_t)matrix_bytes(&product->c) + 1);
    product_generate(product);
    product_reset(product);
}

static void release(const struct product *product)
{
    free(product->a.storage);
    free(product->b.storage);
    free(product->c.storage);
}

static struct fixture create(struct sides sides, size_t element_size, bool is_generated)
{
    struct fixture fixture = {
        .tiled =
            product_describe(sides, (struct sides){70, 90, 110}, product_grid(sides), element_size),
        .whole = product_describe(sides, sides, (struct grid){1, 1}, element_size)};
    fixture.tiled.is_generated = is_generated;
    fixture.whole.is_generated = is_generated;
    fixture.whole.a.rank = 0;
    fixture.whole.b.rank = 0;
    fixture.whole.c.rank = 0;
    allocate(&fixture.tiled);
    allocate(&fixture.whole);
    return fixture;
}

static void destroy(struct fixture *fixture)
{
    verifier_free(&fixture->verifier);
    release(&fixture->tiled);
    release(&fixture->whole);
}

static void copy_block(const struct block *block, const void *whole)
{
    for (size_t j = 0; j < block->columns; j++)
        for (size_t i = 0; i < block->rows; i++)
            block_set(block, i, j, block_get(whole, block->row + i, block->column + j));
}

static void multiply(struct fixture *fixture)
{
    assert_int_equal(verifier_create(&fixture->verifier, &fixture->tiled), OUTCOME_OK);
    const struct product *whole = &fixture->whole;
    struct sides sides = product_sides(whole);
    int m = (int)sides.m;
    int n = (int)sides.n;
    int k = (int)sides.k;
    float beta = whole->is_generated ? 1 : 0;
    if (whole->c.element_size == sizeof(float))
        cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, whole->a.storage, m,
                    whole->b.storage, k, beta, whole->c.storage, m);
    else
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, whole->a.storage, m,
                    whole->b.storage, k, beta, whole->c.storage, m);
}

static bool accepts_with_error(const struct fixture *fixture, size_t i, size_t j, double error)
{
    struct block c = matrix_tile(&fixture->whole.c, 0, 0);
    double right = block_get(&c, i, j);
    block_set(&c, i, j, right + error);
    matrix_visit(&fixture->tiled.c, copy_block, &c);
    block_set(&c, i, j, right);
    failure_forget();
    return verifier_accepts(&fixture->verifier, &fixture->tiled.c, "the test");
}

static void check(struct sides sides, size_t element_size, bool is_generated, double error)
{
    struct fixture fixture = create(sides, element_size, is_generated);
    multiply(&fixture);
    assert_true(accepts_with_error(&fixture, 0, 0, 0));
    assert_false(accepts_with_error(&fixture, 0, 0, error));
    assert_non_null(strstr(failure_message(), "row 1 of C"));
    assert_false(accepts_with_error(&fixture, sides.m - 1, sides.n - 1, -error));
    assert_false(accepts_with_error(&fixture, sides.m / 2, sides.n / 2, NAN));
    assert_false(accepts_with_error(&fixture, sides.m / 2, 0, INFINITY));
    destroy(&fixture);
}

static void double_precision(void **state)
{
    (void)state;
    check((struct sides){1, 1, 1}, sizeof(double), true, 1e-13);
    check((struct sides){201, 20000, 1}, sizeof(double), true, 1e-11);
    check((struct sides){201, 303, 407}, sizeof(double), true, 1e-10);
    check((struct sides){201, 303, 407}, sizeof(double), false, 1e-8);
}

/* Elements of C are about 20 when k is 4096, and about 7 when it is 407. */
static void single_precision(void **state)
{
    (void)state;
    check((struct sides){80, 2048, 4096}, sizeof(float), true, 1);
    check((struct sides){201, 303, 407}, sizeof(float), false, 1);
}

/* Equal terms round the same way each time, and tiny ones underflow. */
static void unkind_data(void **state)
{
    (void)state;
    const double values[] = {0.1, 1e-23, 0};
    for (size_t i = 0; i < 3; i++) {
        struct fixture fixture = create((struct sides){9, 200, 5000}, sizeof(float), false);
        matrix_fill_constant(&fixture.tiled.a, values[i]);
        matrix_fill_constant(&fixture.tiled.b, values[i]);
        matrix_fill_constant(&fixture.whole.a, values[i]);
        matrix_fill_constant(&fixture.whole.b, values[i]);
        multiply(&fixture);
        assert_true(accepts_with_error(&fixture, 0, 0, 0));
        destroy(&fixture);
    }
}

static void norm_of_extreme_values(void **state)
{
    (void)state;
    const double values[] = {0x1p1000, 0x1p-1000};
    struct fixture fixture = create((struct sides){100, 400, 1}, sizeof(double), true);
    for (size_t i = 0; i < 2; i++) {
        matrix_fill_constant(&fixture.tiled.c, values[i]);
        double norm = 0;
        assert_int_equal(matrix_frobenius(&fixture.tiled.c, &norm), OUTCOME_OK);
        assert_true(norm == 200 * values[i]);
    }
    destroy(&fixture);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(double_precision),
        cmocka_unit_test(single_precision),
        cmocka_unit_test(unkind_data),
        cmocka_unit_test(norm_of_extreme_values),
    };
    blas_make_serial();
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
