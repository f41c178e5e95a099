/* The task y += a·x on vectors of doubles. It reads x and updates y; its argument is a. */
#ifndef APPS_AXPY_KERNEL_H
#define APPS_AXPY_KERNEL_H

#include <covey/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NULL in a build without CUDA. */
extern covey_function *const axpy_cuda;

#ifdef __cplusplus
}
#endif

#endif
