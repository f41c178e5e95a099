/* cmocka, and seeded random numbers. */
#ifndef TESTS_BASE_CHECK_H
#define TESTS_BASE_CHECK_H

#include "base/hash.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))

#define assert_near(actual, expected)                                                              \
    assert_true((actual) > 0.999 * (expected) && (actual) < 1.001 * (expected))

static inline size_t random_below(uint64_t *seed, size_t limit)
{
    return hash_add(0, (*seed)++) % limit;
}

#endif
