/* The middle of some measurements. */
#ifndef APPS_COMMON_MEDIAN_H
#define APPS_COMMON_MEDIAN_H

#include <stddef.h>

/* Sorts `values`, of which there is at least one. */
double median(double *values, size_t count);

#endif
