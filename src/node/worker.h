/* What CPU and GPU workers share: how they idle, sleep and are woken. */
#ifndef COVEY_NODE_WORKER_H
#define COVEY_NODE_WORKER_H

#include "base/bell.h"
#include "base/counter.h"
#include "base/spinlock.h"
#include "node/thread.h"

#include <covey/worker.h>

/* Room for a call's data. Zero is empty. */
struct scratch {
    covey_data *data;
    size_t capacity;
};

struct worker {
    covey_worker view;
    struct node *node;
    int index;
    int core; /* Among the rank's, or NO_CORE. */
    struct thread thread;

    _Alignas(CACHE_LINE) atomic_bool is_asleep;
    struct bell bell;

    /* The rest belongs to the thread that is acting as this worker. */
    _Alignas(CACHE_LINE) double idle_since; /* 0 while it finds work. */
    unsigned rings_seen;
    bool is_drowsy;  /* It has set `is_asleep`, and looks for work once more before it sleeps. */
    bool has_worked; /* Since it last rested. */
    uint64_t roll;   /* As it was before the worker last looked for work. */
    _Atomic uint64_t answered; /* The same, once it has found none. */
    _Atomic uint64_t spells;   /* Of work, that have ended. */
    bool will_pop; /* It is about to look for a task, so the next one pushed needs no wake-up. */
    int turn;      /* The context that it looks in first. */
    _Atomic double busy_until; /* When its CPU task should end, if that is timed; else 0. */
    struct counter tasks;
    struct scratch scratch;
};

/* The worker that this thread is acting as. The program's code sees one only inside a kernel. */
extern _Thread_local struct worker *this_worker;

/* Zeroed memory of `size` that begins with a worker, or NULL. */
struct worker *worker_create(size_t size, struct node *node, int index, int core);
void worker_destroy(struct worker *worker);

/* One step of idling, after which the worker looks for work again: it spins at first, and later
 * sleeps until it is woken or, if it `must_poll`, for a short while. Otherwise it sleeps for
 * at most `longest` seconds, or FOREVER. */
void worker_rest(struct worker *worker, bool must_poll, double longest);

/* The worker has found something to do. */
void worker_rise(struct worker *worker);

/* Call these after making work visible. The first returns whether the worker was asleep. */
bool worker_wake(struct worker *worker);
void worker_wake_near(struct worker *worker); /* It, or else another with the same memory. */

/* For a worker that may leave a task which was meant for it. */
void worker_pass_on(struct worker *worker);

#endif
