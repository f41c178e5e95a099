/* A list beside a pairing heap, both threaded through the jobs' own links. */
#include "policies/queue.h"

#include <math.h>
#include <sched.h>

/* In the list, the second link leads back instead, except from the first job. */
enum { SIBLING, CHILD, PREVIOUS = CHILD };

void queue_init(struct queue *queue)
{
    *queue = (struct queue){0};
    pthread_spin_init(&queue->lock, PTHREAD_PROCESS_PRIVATE);
}

void queue_destroy(struct queue *queue)
{
    pthread_spin_destroy(&queue->lock);
}

/* The holder may have been preempted on this very core. */
static void lock(struct queue *queue)
{
    enum { TRIES_BEFORE_YIELD = 32 };
    for (unsigned tries = 1; pthread_spin_trylock(&queue->lock); tries++)
        if (tries % TRIES_BEFORE_YIELD == 0)
            sched_yield();
}

struct urgency {
    int priority;
    uint64_t order;
};

static struct urgency urgency_of(const struct queue *queue, const covey_job *job)
{
    return (struct urgency){queue->ignores_priority ? 0 : job->priority, job->order};
}

static struct urgency urgency_of_next(const struct queue *queue)
{
    return (struct urgency){queue_priority(queue),
                            atomic_load_explicit(&queue->order, memory_order_relaxed)};
}

static bool precedes(struct urgency one, struct urgency other)
{
    return one.priority != other.priority ? one.priority > other.priority : one.order < other.order;
}

static covey_job *earlier(const struct queue *queue, covey_job *one, covey_job *other)
{
    if (!one || !other)
        return one ? one : other;
    return precedes(urgency_of(queue, one), urgency_of(queue, other)) ? one : other;
}

static covey_job *meld(const struct queue *queue, covey_job *one, covey_job *other)
{
    covey_job *root = earlier(queue, one, other);
    if (one && other) {
        covey_job *child = root == one ? other : one;
        child->links[SIBLING] = root->links[CHILD];
        root->links[CHILD] = child;
    }
    return root;
}

/* In pairs from the left, and then those from the right. */
static covey_job *meld_siblings(const struct queue *queue, covey_job *job)
{
    covey_job *pairs = NULL;
    while (job) {
        covey_job *second = job->links[SIBLING];
        covey_job *rest = second ? second->links[SIBLING] : NULL;
        covey_job *pair = meld(queue, job, second);
        pair->links[SIBLING] = pairs;
        pairs = pair;
        job = rest;
    }
    covey_job *root = NULL;
    while (pairs) {
        covey_job *rest = pairs->links[SIBLING];
        root = meld(queue, root, pairs);
        pairs = rest;
    }
    return root;
}

static covey_job *next_of(const struct queue *queue)
{
    return earlier(queue, queue->first, queue->heap);
}

static void publish(struct queue *queue, size_t size)
{
    const covey_job *next = next_of(queue);
    if (next) {
        atomic_store_explicit(&queue->priority, urgency_of(queue, next).priority,
                              memory_order_relaxed);
        atomic_store_explicit(&queue->order, next->order, memory_order_relaxed);
    }
    atomic_store_explicit(&queue->size, size, memory_order_relaxed);
}

static void insert(struct queue *queue, covey_job *job)
{
    job->links[SIBLING] = NULL;
    job->links[CHILD] = NULL;
    if (!queue->first) {
        queue->first = job;
        queue->last = job;
    } else if (earlier(queue, queue->last, job) != job) {
        job->links[PREVIOUS] = queue->last;
        queue->last->links[SIBLING] = job;
        queue->last = job;
    } else {
        queue->heap = meld(queue, queue->heap, job);
    }
}

static void remove_next(struct queue *queue, const covey_job *job)
{
    if (job == queue->first)
        queue->first = job->links[SIBLING];
    else
        queue->heap = meld_siblings(queue, job->links[CHILD]);
}

void queue_push(struct queue *queue, covey_job *job)
{
    lock(queue);
    insert(queue, job);
    publish(queue, queue_size(queue) + 1);
    pthread_spin_unlock(&queue->lock);
}

covey_job *queue_pop(struct queue *queue, int worker)
{
    if (queue_size(queue) == 0)
        return NULL;
    lock(queue);
    covey_job *job = next_of(queue);
    if (job && (worker == COVEY_NO_WORKER || covey_job_can_run(job, worker))) {
        remove_next(queue, job);
        publish(queue, queue_size(queue) - 1);
    } else {
        job = NULL;
    }
    pthread_spin_unlock(&queue->lock);
    return job;
}

/* The queue is not empty. */
static covey_job *take_resident(struct queue *queue, int worker, size_t search)
{
    covey_job *first = next_of(queue);
    covey_job *best = first;
    covey_job *seen = NULL;
    double least = INFINITY;
    for (covey_job *job = first; job && job->priority == first->priority && least > 0 && search > 0;
         job = next_of(queue), search--) {
        remove_next(queue, job);
        job->links[SIBLING] = seen;
        seen = job;
        double seconds = covey_job_transfer_seconds(job, worker);
        if (seconds < least) {
            least = seconds;
            best = job;
        }
    }
    while (seen) {
        covey_job *job = seen;
        seen = job->links[SIBLING];
        if (job != best)
            insert(queue, job);
    }
    queue->passed_over = best == first ? 0 : queue->passed_over + 1;
    return best;
}

covey_job *queue_pop_resident(struct queue *queue, int worker, size_t search)
{
    if (queue_size(queue) == 0)
        return NULL;
    lock(queue);
    covey_job *job = NULL;
    if (next_of(queue)) {
        job = take_resident(queue, worker, queue->passed_over < search ? search : 1);
        publish(queue, queue_size(queue) - 1);
    }
    pthread_spin_unlock(&queue->lock);
    return job;
}

/* The heap's last job is hard to find, so from there it takes one that is merely not the first. */
static covey_job *take_late(struct queue *queue)
{
    covey_job *job = queue->first ? queue->last : queue->heap;
    if (job == queue->first) {
        queue->first = NULL;
    } else if (queue->first) {
        queue->last = job->links[PREVIOUS];
        queue->last->links[SIBLING] = NULL;
    } else if (!job->links[CHILD]) {
        queue->heap = NULL;
    } else {
        job = job->links[CHILD];
        queue->heap->links[CHILD] = job->links[SIBLING];
        queue->heap = meld(queue, queue->heap, meld_siblings(queue, job->links[CHILD]));
    }
    return job;
}

covey_job *queue_pop_late(struct queue *queue)
{
    lock(queue);
    covey_job *job = take_late(queue);
    if (job)
        publish(queue, queue_size(queue) - 1);
    pthread_spin_unlock(&queue->lock);
    return job;
}

bool queue_yields_to(const struct queue *queue, const covey_job *job)
{
    return queue_size(queue) == 0 || precedes(urgency_of(queue, job), urgency_of_next(queue));
}

bool queue_precedes(const struct queue *one, const struct queue *other)
{
    return queue_size(one) > 0 &&
           (queue_size(other) == 0 || precedes(urgency_of_next(one), urgency_of_next(other)));
}
