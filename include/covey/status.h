/* What calls return, and the message that explains a failure. */
#ifndef COVEY_STATUS_H
#define COVEY_STATUS_H

#include <covey/types.h>

/* Later releases may add errors. */
typedef enum covey_status {
    COVEY_OK = 0,
    COVEY_ERROR_ARGUMENT = 1,
    COVEY_ERROR_STATE = 2,
    COVEY_ERROR_SETTING = 3,
    COVEY_ERROR_MEMORY = 4,
    COVEY_ERROR_SYSTEM = 5,
    COVEY_ERROR_DEVICE = 6,
    COVEY_ERROR_TASK = 7,
    COVEY_ERROR_DISAGREEMENT = 8
} covey_status;

/* A few fixed words for a status. */
COVEY_API const char *covey_status_text(covey_status status);

/* Why the calling thread's latest failed call failed. Valid until that thread's next Covey call. */
COVEY_API const char *covey_error(void);

#endif
