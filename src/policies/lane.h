/* The bottom stage: the queue that one group's workers share, with its bounds and an account of
 * its work. A job's note is the seconds that it is charged. For any thread. */
#ifndef COVEY_POLICIES_LANE_H
#define COVEY_POLICIES_LANE_H

#include "policies/queue.h"
#include "policies/recipe.h"

struct lane {
    struct queue queue;
    int group;
    bool is_cpu;
    int first_worker;
    int worker_count;
    int most_waiting;    /* Like `most_queued`, 0 is no bound. */
    int64_t most_queued; /* Times are in nanoseconds. */
    size_t search;       /* Above 1 if resident jobs go first. */

    atomic_int waiting;
    atomic_int jobs; /* Waiting or running. */
    _Atomic int64_t queued;
    _Atomic int64_t running;

    /* How many jobs it last gave back to the mapper, and has popped since. */
    atomic_size_t dealt;
    atomic_size_t popped_since;
};

void lane_init(struct lane *lane, const covey_scheduler *scheduler, int group,
               const struct recipe *recipe);
void lane_destroy(struct lane *lane);

/* A lane always has room for one job for each worker. */
bool lane_has_room(const struct lane *lane);
bool lane_has_idle_worker(const struct lane *lane);

/* The predicted seconds until the job would start there. */
double lane_wait(const struct lane *lane, const covey_job *job);

/* The work that waits for each worker, to compare lanes by. Negative if no job waits. */
int64_t lane_backlog(const struct lane *lane);

void lane_push(struct lane *lane, covey_job *job, double seconds);
covey_job *lane_pop(struct lane *lane);
void lane_done(struct lane *lane, const covey_job *job);

/* These take a job back: one that would run late, or all of them, in order along links[0]. */
covey_job *lane_surrender(struct lane *lane);
covey_job *lane_empty(struct lane *lane);

#endif
