/* A list beside a pairing heap, both threaded through the jobs' own links. */
#include "policies/queue.h"

/* In the list, the second link leads back instead, except from the first job. */
enum { SIBLING, CHILD, PREVIOUS = CHILD };

void queue_init(struct queue *queue)
{
    *queue = (struct queue){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

void queue_destroy(struct queue *queue)
{
    pthread_mutex_destroy(&queue->lock);
}

static bool precedes(const covey_job *job, int priority, uint64_t order)
{
    return job->priority != priority ? job->priority > priority : job->order < order;
}

static covey_job *earlier(covey_job *one, covey_job *other)
{
    if (!one || !other)
        return one ? one : other;
    return precedes(one, other->priority, other->order) ? one : other;
}

static covey_job *meld(covey_job *one, covey_job *other)
{
    covey_job *root = earlier(one, other);
    if (one && other) {
        covey_job *child = root == one ? other : one;
        child->links[SIBLING] = root->links[CHILD];
        root->links[CHILD] = child;
    }
    return root;
}

/* In pairs from the left, and then those from the right. */
static covey_job *meld_siblings(covey_job *job)
{
    covey_job *pairs = NULL;
    while (job) {
        covey_job *second = job->links[SIBLING];
        covey_job *rest = second ? second->links[SIBLING] : NULL;
        covey_job *pair = meld(job, second);
        pair->links[SIBLING] = pairs;
        pairs = pair;
        job = rest;
    }
    covey_job *root = NULL;
    while (pairs) {
        covey_job *rest = pairs->links[SIBLING];
        root = meld(root, pairs);
        pairs = rest;
    }
    return root;
}

static void publish(struct queue *queue, size_t size)
{
    const covey_job *next = earlier(queue->first, queue->heap);
    if (next) {
        atomic_store_explicit(&queue->priority, next->priority, memory_order_relaxed);
        atomic_store_explicit(&queue->order, next->order, memory_order_relaxed);
    }
    atomic_store_explicit(&queue->size, size, memory_order_relaxed);
}

void queue_push(struct queue *queue, covey_job *job)
{
    job->links[SIBLING] = NULL;
    job->links[CHILD] = NULL;
    pthread_mutex_lock(&queue->lock);
    if (!queue->first) {
        queue->first = job;
        queue->last = job;
    } else if (earlier(queue->last, job) != job) {
        job->links[PREVIOUS] = queue->last;
        queue->last->links[SIBLING] = job;
        queue->last = job;
    } else {
        queue->heap = meld(queue->heap, job);
    }
    publish(queue, queue_size(queue) + 1);
    pthread_mutex_unlock(&queue->lock);
}

covey_job *queue_pop(struct queue *queue, int worker)
{
    if (queue_size(queue) == 0)
        return NULL;
    pthread_mutex_lock(&queue->lock);
    covey_job *job = earlier(queue->first, queue->heap);
    if (job && covey_job_can_run(job, worker)) {
        if (job == queue->first)
            queue->first = job->links[SIBLING];
        else
            queue->heap = meld_siblings(job->links[CHILD]);
        publish(queue, queue_size(queue) - 1);
    } else {
        job = NULL;
    }
    pthread_mutex_unlock(&queue->lock);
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
        queue->heap = meld(queue->heap, meld_siblings(job->links[CHILD]));
    }
    return job;
}

covey_job *queue_pop_late(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    covey_job *job = take_late(queue);
    if (job)
        publish(queue, queue_size(queue) - 1);
    pthread_mutex_unlock(&queue->lock);
    return job;
}

bool queue_yields_to(const struct queue *queue, const covey_job *job)
{
    return queue_size(queue) == 0 ||
           precedes(job, queue_priority(queue),
                    atomic_load_explicit(&queue->order, memory_order_relaxed));
}
