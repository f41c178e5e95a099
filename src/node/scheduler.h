/* Hands ready tasks to the policy and wakes workers for them. */
#ifndef COVEY_NODE_SCHEDULER_H
#define COVEY_NODE_SCHEDULER_H

#include <covey/policy.h>

struct job;
struct node;
struct worker;

struct covey_scheduler {
    struct node *node;
    const covey_policy *policy; /* NULL until it is open. */
    void *state;
    bool has_refused; /* Its `open` has set the error message. */
};

covey_status scheduler_open(covey_scheduler *scheduler, struct node *node);
void scheduler_close(covey_scheduler *scheduler);

/* The step of a task whose uses are granted. */
void scheduler_push(struct job *job);

/* Takes a ready task away from the policy, or returns NULL; and undoes that. */
struct job *scheduler_surrender(struct node *node);
void scheduler_put_back(struct job *job);

/* Counts the ready tasks in the load again, by the present predictions. */
void scheduler_recount(struct node *node);

/* NULL if the policy has nothing for this worker. */
struct job *scheduler_pop(struct worker *worker);

/* A popped task has ended and been released, and is about to be retired. */
void scheduler_note_end(struct job *job);

#endif
