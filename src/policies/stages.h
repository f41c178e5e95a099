/* A policy made of stages: a window above, a mapper, and a lane for each group below. */
#ifndef COVEY_POLICIES_STAGES_H
#define COVEY_POLICIES_STAGES_H

#include "policies/lane.h"
#include "policies/window.h"

struct stages {
    covey_scheduler *scheduler;
    struct recipe recipe;
    int lane_count;
    struct window window;
    /* With a mapper and bounds: guards the window, and every push to a lane. */
    pthread_mutex_t lock;
    atomic_size_t held; /* Jobs in the window, even while one is out to be mapped. */
    struct lane lanes[];
};

covey_status stages_open(covey_scheduler *scheduler, void **state);
void stages_close(void *state);
int stages_push(void *state, covey_job *job, int worker);
covey_job *stages_pop(void *state, int worker);
void stages_done(void *state, covey_job *job, int worker);
covey_job *stages_surrender(void *state);

/* The initialiser of a covey_policy that follows a recipe. */
#define STAGED_POLICY(policy_name, recipe)                                                         \
    {                                                                                              \
        .size = sizeof(covey_policy), .name = (policy_name), .open = stages_open,                  \
        .close = stages_close, .push = stages_push, .pop = stages_pop, .done = stages_done,        \
        .surrender = stages_surrender, .user = (void *)&(recipe)                                   \
    }

#endif
