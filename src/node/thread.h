/* The threads that a node starts. */
#ifndef COVEY_NODE_THREAD_H
#define COVEY_NODE_THREAD_H

#include <covey/status.h>
#include <pthread.h>

#define NO_CORE (-1)

struct node;

/* Zero is a thread that is not running. */
struct thread {
    pthread_t id;
    bool is_running;
};

/* `core` indexes the rank's cores, or is NO_CORE. `name` has at most 15 characters. */
covey_status thread_start(struct thread *thread, const struct node *node, int core,
                          const char *name, void *(*main)(void *), void *argument);

void thread_join(struct thread *thread);

#endif
