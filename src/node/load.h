/* A rank's load: the predicted seconds until its ready tasks drain. It is kept only where tasks may
 * move between ranks. All calls are for any thread. */
#ifndef COVEY_NODE_LOAD_H
#define COVEY_NODE_LOAD_H

#include "base/spinlock.h"

#include <covey/balancer.h>
#include <covey/worker.h>

struct job;
struct node;

/* In seconds. Handing a shorter task over takes its home about as long as running it. */
#define SHORTEST_MOVABLE 2e-5

/* Indexed by kind of worker, in nanoseconds. COVEY_KIND_ANY counts the tasks without a model. */
struct load {
    _Alignas(CACHE_LINE) _Atomic int64_t all[3];
    _Atomic int64_t movable[3];
    _Atomic(const struct model *) stranger; /* Of the latest task that had no prediction. */
    atomic_bool is_outdated;                /* The queued tasks should be counted again. */
};

/* What one task has added to the load. Zero is nothing. */
struct charge {
    float seconds;
    uint8_t kind;
    bool is_movable;
};

struct forecast {
    double seconds; /* Negative if there is nothing to go on. */
    covey_kind kind;
};

/* On the kind of worker that would run the task fastest. */
struct forecast load_forecast(const struct job *job);

/* For a task without a prediction: as long as the most overdue task has overrun its own. */
double load_guess(const struct node *node, double now);

/* The first two do nothing if they have been done already. */
void load_add(struct job *job);
void load_remove(struct job *job);

/* A worker has popped the task. */
void load_start(struct job *job, covey_kind kind);

/* Gives a task's time to its model. If that is a surprise, the load counts as outdated. */
void load_record_time(const struct job *job, covey_kind kind, int implementation, double seconds);

covey_load load_read(const struct node *node, double now);

#endif
