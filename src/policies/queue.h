/* Ready jobs by priority and then by age, for any thread. */
#ifndef COVEY_POLICIES_QUEUE_H
#define COVEY_POLICIES_QUEUE_H

#include <covey/policy.h>
#include <pthread.h>
#include <stdatomic.h>

enum { QUEUE_ALIGNMENT = 64 }; /* A cache line. */

struct queue {
    _Alignas(QUEUE_ALIGNMENT) pthread_spinlock_t lock;
    /* Most jobs arrive in order, and go to a plain list. The others go to a heap. */
    covey_job *first;
    covey_job *last;
    covey_job *heap;
    bool ignores_priority; /* May be set while it is empty. */
    size_t passed_over;    /* Pops in a row that did not take the first job. */

    /* Hints that may be read without the lock. The last two are the next job's. */
    atomic_size_t size;
    atomic_int priority;
    _Atomic uint64_t order;
};

void queue_init(struct queue *queue);
void queue_destroy(struct queue *queue);

void queue_push(struct queue *queue, covey_job *job);

/* The next job, if there is one and `worker` can run it or is COVEY_NO_WORKER. */
covey_job *queue_pop(struct queue *queue, int worker);

/* Of the next `search` jobs of the first one's priority, the one that `worker` needs the shortest
 * copies for. After `search` others in a row, it is the first. `worker` must be able to run all. */
covey_job *queue_pop_resident(struct queue *queue, int worker, size_t search);

/* A job that would come out late, or NULL. */
covey_job *queue_pop_late(struct queue *queue);

/* Whether the job would come out before all that are there. */
bool queue_yields_to(const struct queue *queue, const covey_job *job);

/* Whether one queue's next job is more urgent than another's. An empty queue comes last. */
bool queue_precedes(const struct queue *one, const struct queue *other);

static inline size_t queue_size(const struct queue *queue)
{
    return atomic_load_explicit(&queue->size, memory_order_relaxed);
}

static inline int queue_priority(const struct queue *queue)
{
    return atomic_load_explicit(&queue->priority, memory_order_relaxed);
}

#endif
