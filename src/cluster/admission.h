/* Bounds the bytes that are fetched for tasks which have not run. Tasks are admitted oldest first,
 * and the oldest always is, so no task waits for the memory of a later one. */
#ifndef COVEY_CLUSTER_ADMISSION_H
#define COVEY_CLUSTER_ADMISSION_H

#include "node/job.h"

struct admission {
    struct node *node;
    size_t limit;
    struct spinlock lock;
    size_t admitted;
    bool is_lifted; /* Until no ticket waits. */
    struct fifo waiting;
};

/* The receives of one task. */
struct ticket {
    struct watcher watcher; /* For the task. */
    struct admission *admission;
    struct chain link;
    size_t bytes;
    struct fifo receives;
};

void admission_open(struct admission *admission, struct node *node, size_t limit);

/* Under the submission lock, with its size reserved in the node's pool. */
struct ticket *ticket_create(struct admission *admission);

/* Holds back a job that has not been submitted yet. */
void ticket_add(struct ticket *ticket, struct job *receive, size_t bytes);

/* After the receives and the task have been submitted. */
void ticket_present(struct ticket *ticket);

/* Admits what may go. Call it when the program takes a hold, which lifts the bound: the tasks that
 * were admitted may all be waiting for that handle. */
void admission_review(struct admission *admission);

/* Whatever the limit. Returns whether any ticket was waiting. */
bool admission_admit_all(struct admission *admission);

#endif
