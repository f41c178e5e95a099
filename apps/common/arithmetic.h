/* Small calculations on sizes. */
#ifndef APPS_COMMON_ARITHMETIC_H
#define APPS_COMMON_ARITHMETIC_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t value, size_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline size_t round_up(size_t value, size_t multiple)
{
    return divide_up(value, multiple) * multiple;
}

#endif
