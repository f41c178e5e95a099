/* What calls return, and the message that explains a failure. */
#ifndef COVEY_STATUS_H
#define COVEY_STATUS_H

#include <covey/types.h>

#define COVEY_STATUS_LIST(X)                                                                       \
    X(COVEY_OK, "success")                                                                         \
    X(COVEY_ERROR_ARGUMENT, "invalid argument")                                                    \
    X(COVEY_ERROR_STATE, "call not allowed now")                                                   \
    X(COVEY_ERROR_SETTING, "invalid setting")                                                      \
    X(COVEY_ERROR_MEMORY, "out of memory")                                                         \
    X(COVEY_ERROR_SYSTEM, "system error")                                                          \
    X(COVEY_ERROR_DEVICE, "device error")                                                          \
    X(COVEY_ERROR_TASK, "a task failed")                                                           \
    X(COVEY_ERROR_DISAGREEMENT, "ranks disagree")

#define COVEY_STATUS_CODE(code, text) code,
typedef enum covey_status { COVEY_STATUS_LIST(COVEY_STATUS_CODE) } covey_status;
#undef COVEY_STATUS_CODE

/* A few fixed words for a status. */
COVEY_API const char *covey_status_text(covey_status status);

/* Why the calling thread's latest failed call failed. Valid until that thread's next Covey call. */
COVEY_API const char *covey_error(void);

#endif
