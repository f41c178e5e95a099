/* A thread that keeps a queue full of one kind of work. */
#ifndef APPS_PREEMPT_FEEDER_H
#define APPS_PREEMPT_FEEDER_H

#include "preempt/work.h"

#include <pthread.h>
#include <stdatomic.h>

struct feeder {
    struct work *work;
    covey_queue *queue; /* May be NULL. */

    /* The rest starts as zeros. */
    pthread_t thread;
    bool is_running;
    atomic_bool is_to_stop;
    char error[FAILURE_CAPACITY];
};

outcome feeder_start(struct feeder *feeder);

/* Returns once its last batch has ended, but for the other chains' last tasks. It need not have
 * been started. */
outcome feeder_stop(struct feeder *feeder);

#endif
