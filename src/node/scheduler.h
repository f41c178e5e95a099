/* Hands ready tasks to their policy, the rank's or a context's, and wakes workers for them. */
#ifndef COVEY_NODE_SCHEDULER_H
#define COVEY_NODE_SCHEDULER_H

#include <covey/policy.h>

struct bay;
struct fifo;
struct job;
struct node;
struct worker;

/* A worker as one policy sees it. */
struct place {
    covey_worker view;
    struct worker *worker;
    struct bay *bay; /* NULL for a CPU or a whole GPU. */
};

struct roster {
    struct place *places;
    int count;
};

struct covey_scheduler {
    struct node *node;
    struct roster roster;
    const covey_policy *policy;
    void *state;
    bool is_open;
    bool has_refused; /* Its `open` has set the error message. */
};

/* It has its roster, which closing frees even if opening has failed. */
covey_status scheduler_open(covey_scheduler *scheduler, struct node *node,
                            const covey_policy *policy);
void scheduler_close(covey_scheduler *scheduler);

/* The step of a task whose uses are granted. */
void scheduler_push(struct job *job);

/* The rest of that, for a task that its queue, if any, lets go. */
void scheduler_dispatch(struct job *job);
void scheduler_hand_over(covey_scheduler *scheduler, struct job *job);

/* Takes a ready task away from its queue or policy, or returns NULL; and undoes that. */
struct job *scheduler_surrender(struct node *node);
void scheduler_put_back(struct job *job);

/* Counts the ready tasks in the load again, by the present predictions. */
void scheduler_recount(struct node *node);

/* NULL if no policy has anything for this worker, or for this bay of it. */
struct job *scheduler_pop(struct worker *worker, struct bay *bay);

/* Fails a task that the policy should not have given to this worker. */
void scheduler_check_pop(const covey_scheduler *scheduler, struct job *job,
                         const struct worker *worker);

/* A popped task has ended and been released, or its queue is suspended. Only once counts. */
void scheduler_note_end(struct job *job);

/* A popped task that has a membership is ready again. */
void scheduler_push_again(struct job *job);

/* The first place that the worker has, or COVEY_NO_WORKER. */
int roster_find(const struct roster *roster, const struct worker *worker);

/* scheduler_calls.c. 0 unless it is a partition. */
int place_partition_sms(const struct place *place);

#endif
