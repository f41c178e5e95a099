/* Which stages make up a policy, and how they are tuned. */
#ifndef COVEY_POLICIES_RECIPE_H
#define COVEY_POLICIES_RECIPE_H

#include <covey/policy.h>

enum order { BY_AGE, BY_PRIORITY, BY_RESIDENCE };

struct recipe {
    /* A policy's own, unless the settings replace them. */
    enum order window;
    const struct mapper *mapper; /* NULL if workers take from the window. */
    enum order queue;
    int cpu_tasks; /* Like `gpu_tasks`, for each worker; 0 is no bound. */
    int gpu_tasks;

    /* From the settings alone. */
    int implementation;
    double queue_seconds;
    size_t search;
    double transfer_weight;
    double caution;
    const char *kernels;
    bool spills;
};

/* Applies the section "policy" to a policy's recipe, or refuses stages that do not go together. */
covey_status recipe_tune(struct recipe *recipe, covey_scheduler *scheduler);

static inline bool recipe_is_bounded(const struct recipe *recipe)
{
    return recipe->cpu_tasks || recipe->gpu_tasks || recipe->queue_seconds > 0;
}

#endif
