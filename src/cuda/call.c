/* The program's threads must keep their current device. Setting it back would not do: on a thread
 * that never chose one, that starts a context on device 0, which may be another rank's. So their
 * calls are errands for a thread that lasts as long as the call. */
#include "cuda/call.h"

#include <pthread.h>
#include <stdio.h>

static _Thread_local int entered = -1;

covey_status cuda_check(cudaError_t error, const char *what)
{
    if (error == cudaSuccess)
        return COVEY_OK;
    /* The runtime remembers the error, and would blame the next kernel for it. */
    cudaGetLastError();
    return FAIL(error == cudaErrorMemoryAllocation ? COVEY_ERROR_MEMORY : COVEY_ERROR_DEVICE,
                "%s: %s", what, cudaGetErrorString(error));
}

covey_status cuda_enter(int ordinal)
{
    entered = ordinal;
    return cuda_check(cudaSetDevice(ordinal), "cudaSetDevice");
}

struct errand {
    int ordinal;
    covey_status (*function)(void *argument);
    void *argument;
    covey_status status;
    char message[MESSAGE_CAPACITY];
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    errand->status = cuda_enter(errand->ordinal);
    if (!errand->status)
        errand->status = errand->function(errand->argument);
    if (errand->status)
        snprintf(errand->message, sizeof errand->message, "%s", covey_error());
    return NULL;
}

covey_status cuda_call_on(int ordinal, covey_status (*function)(void *argument), void *argument)
{
    struct errand errand = {.ordinal = ordinal, .function = function, .argument = argument};
    pthread_t thread;
    if (entered == ordinal)
        run_errand(&errand);
    else if (pthread_create(&thread, NULL, run_errand, &errand) || pthread_join(thread, NULL))
        return FAIL(COVEY_ERROR_SYSTEM, "cannot start a thread to call CUDA");
    return errand.status ? FAIL(errand.status, "%s", errand.message) : COVEY_OK;
}
