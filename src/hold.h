/* A hold: an access job that stays until the program lets it go. */
#ifndef COVEY_SRC_HOLD_H
#define COVEY_SRC_HOLD_H

#include "runtime.h"

#include <sys/types.h>

struct covey_hold {
    struct job *job; /* NULL in the hold that ranks other than the home get. */
    bool is_released;
    bool is_reported;
    pid_t thread; /* That started it; 0 for a kernel. */
    struct list link;
};

/* Under the submission lock. Without a hold it is a prefetch, which ends as it arrives. */
struct job *hold_create_job(covey_runtime *runtime, covey_memory memory, covey_hold *hold);

bool hold_is_ready(const covey_hold *hold);

/* The name of the data, for a hold that has a job. */
struct label_text hold_describe(const covey_hold *hold);

#endif
