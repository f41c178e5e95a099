/* Calling the CUDA runtime: on the right device, and with its errors put into words. */
#ifndef COVEY_CUDA_CALL_H
#define COVEY_CUDA_CALL_H

#include "base/status.h"

#include <cuda_runtime_api.h>

/* `what` begins the message. */
covey_status cuda_check(cudaError_t error, const char *what);

/* Makes the device current for good, on a thread of Covey's. */
covey_status cuda_enter(int ordinal);

/* Runs the function with the device current, and leaves the calling thread's device as it is. */
covey_status cuda_call_on(int ordinal, covey_status (*function)(void *argument), void *argument);

#endif
