/* Covey with two test devices for each rank, for a program linked with --wrap=covey_open. */
#ifndef TESTS_PLAN_SIMULATED_COVEY_H
#define TESTS_PLAN_SIMULATED_COVEY_H

#include <covey/covey.h>

COVEY_API covey_status simulated_open(MPI_Comm comm, const covey_options *options,
                                      covey_runtime **runtime) __asm__("__wrap_covey_open");

/* As test_device_launch. */
COVEY_API int simulated_launch(const covey_call *call, covey_function *body);

#endif
