/* The kind of GPU that test_gpu.c runs on. */
#ifndef TESTS_TRACE_BACKEND_H
#define TESTS_TRACE_BACKEND_H

#include <covey/kernel.h>
#include <stdbool.h>

/* Sets the harness's driver. False if there is no such GPU. */
bool backend_choose(void);

/* For a kernel's `cuda`: changes its last handle, which has one column. */
int backend_launch(const covey_call *call);

#endif
