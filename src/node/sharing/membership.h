/* What a task has besides its job if it is in a context or a queue. */
#ifndef COVEY_NODE_SHARING_MEMBERSHIP_H
#define COVEY_NODE_SHARING_MEMBERSHIP_H

#include "node/job.h"

#include <covey/task.h>

struct membership {
    struct job *job;
    covey_context *context; /* NULL for the rank's workers. */
    covey_queue *queue;     /* That says when it may run, or NULL. */
    covey_queue *listed_in; /* That waits for it: the same, but a callback has only this. */
    covey_function *launch; /* Of covey_queue_launch, in place of the kernel's. */

    /* Under the queues' lock. */
    struct list in_queue;
    double submitted_at;
    int priority; /* Its own, without its queue's. */
    bool is_ready;
    struct pile *in_flight_from; /* NULL unless it is in flight. */

    /* For whichever thread has the task. */
    covey_scheduler *scheduler; /* Whose policy has it; NULL for the rank's. */
    struct list in_context;     /* While a context's policy has it. */
    bool is_popped;             /* Its policies are still to be told that it is done. */
    struct bay *bay;            /* The part of a GPU that popped it; NULL for the whole. */
    uint64_t generation;        /* Of its context's policies, when it was pushed. */
    covey_context *innermost;   /* The last of the contexts that it was popped from. */
    int depth;
    struct level {
        double note;
        int worker;
    } levels[COVEY_MAX_NESTING];
    uint64_t progress;
    int implementation; /* Like covey_job's, once a CPU has been interrupted in it. */
};

/* Under the submission lock. Gives the job a membership if the task needs one; false without
 * memory. */
bool membership_create(struct job *job, const covey_task *task);

/* The job is being retired. */
void membership_end(struct job *job);

static inline covey_queue *job_queue(const struct job *job)
{
    return job->membership ? job->membership->queue : NULL;
}

/* The one that the task asks for, by itself or through its queue. */
static inline covey_context *named_context(const covey_task *task)
{
    return task->context || !task->queue ? task->context : task->queue->context;
}

#endif
