/* A runtime's part in covey-tune: it takes the settings on trial, and reports how they did. */
#ifndef COVEY_CONFIGURE_TRIAL_H
#define COVEY_CONFIGURE_TRIAL_H

#include "base/settings_trial.h"

#include <covey/runtime.h>
#include <limits.h>

struct trial {
    char text[TRIAL_CAPACITY]; /* Empty unless covey-tune started the program. */
    char config[PATH_MAX];     /* On rank 0: the config file's full name, or empty. */
    uint32_t config_hash;
    struct {
        int gpu_ranks;
        int takers[MOST_TRIAL_ITEMS]; /* By item: the ranks on which nothing outranks it. */
    } counts;
};

/* Collective. Gives every rank the trial of rank 0, and notes the config file in `sources`. */
void trial_receive(covey_runtime *runtime, struct settings_sources *sources);

/* Collective, once the ranks are placed. */
void trial_begin(covey_runtime *runtime);

/* Once every rank's tasks have ended. Only rank 0 speaks. */
void trial_report(const covey_runtime *runtime);

#endif
