/* The middle stage: which group's lane a job goes to. */
#ifndef COVEY_POLICIES_MAPPER_H
#define COVEY_POLICIES_MAPPER_H

#include "policies/stages.h"

struct choice {
    struct lane *lane; /* If it has no room, the job stays in the window. */
    double charge;     /* The seconds by which the job holds up those behind it there. */
};

struct mapper {
    /* Optional: those of the groups that can run the job that it may go to; never none. */
    group_set (*narrow)(const struct stages *stages, const covey_job *job, group_set able);
    struct choice (*choose)(struct stages *stages, const covey_job *job, group_set allowed);
    /* Optional: whether a lane that has just popped `job` should have the rest mapped again. */
    bool (*regrets)(const struct stages *stages, struct lane *lane, const covey_job *job);
};

extern const struct mapper mapper_finish;
extern const struct mapper mapper_affinity;

#endif
