/* Takes tasks down through the policies of nested contexts. */
#include "node/sharing/membership.h"

bool context_push(struct job *job)
{
    struct membership *membership = job->membership;
    covey_context *context = membership->context;
    struct contexts *contexts = &job->node->contexts;
    pthread_rwlock_rdlock(&contexts->lock);
    bool can_run = atomic_load(&context->memories) & job->memories;
    membership->depth = 0;
    if (can_run) {
        membership->generation = context->generation;
        spin_lock(&context->lock);
        list_append(&context->queued, &membership->in_context);
        spin_unlock(&context->lock);
        atomic_fetch_add(&contexts->queued, 1);
        scheduler_hand_over(context->scheduler, job);
    }
    pthread_rwlock_unlock(&contexts->lock);
    return can_run;
}

static void take_out(struct job *job)
{
    covey_context *context = job->membership->context;
    spin_lock(&context->lock);
    list_remove(&job->membership->in_context);
    spin_unlock(&context->lock);
    atomic_fetch_sub(&job->node->contexts.queued, 1);
}

static struct job *pop(covey_context *context, int place)
{
    const covey_scheduler *scheduler = context->scheduler;
    struct job *job = (struct job *)scheduler->policy->pop(scheduler->state, place);
    if (!job)
        return NULL;
    struct membership *membership = job->membership;
    membership->levels[membership->depth++] = (struct level){job->view.note, place};
    membership->innermost = context;
    return job;
}

/* It goes on while an ancestor has a task for this worker, since nobody else may pop that. */
static struct job *pull(covey_context *leaf, int leaf_place)
{
    uint32_t memory = memory_bit(leaf->own.places[leaf_place].view.memory);
    for (;;) {
        covey_context *child = NULL;
        covey_context *context = leaf;
        int place = leaf_place;
        struct job *job = pop(context, place);
        while (!job && context->parent) {
            place += context->offset;
            child = context;
            context = context->parent;
            job = pop(context, place);
        }
        if (!job || !child || !(job->memories & memory))
            return job;
        scheduler_hand_over(child->scheduler, job);
    }
}

static struct job *pop_own(covey_context *context, const struct worker *worker,
                           const struct bay *bay)
{
    int place = 0;
    const struct place *places = context->own.places;
    while (place < context->own.count &&
           (places[place].worker != worker || places[place].bay != bay))
        place++;
    struct job *job = place < context->own.count ? pull(context, place) : NULL;
    if (!job)
        return NULL;
    take_out(job);
    scheduler_check_pop(job->membership->scheduler, job, worker);
    for (covey_context *each = context; each; each = each->parent)
        atomic_fetch_add_explicit(&each->tasks, 1, memory_order_relaxed);
    return job;
}

struct job *contexts_pop(struct worker *worker, struct bay *bay, int *turn)
{
    struct contexts *contexts = &worker->node->contexts;
    if (atomic_load(&contexts->queued) == 0)
        return NULL;
    struct job *job = NULL;
    pthread_rwlock_rdlock(&contexts->lock);
    while (!job && *turn < contexts->count)
        job = pop_own(contexts->all[(*turn)++], worker, bay);
    pthread_rwlock_unlock(&contexts->lock);
    return job;
}

/* Under the lock. */
static void tell_policies(struct job *job)
{
    struct membership *membership = job->membership;
    if (membership->generation != membership->context->generation)
        return;
    for (const covey_context *context = membership->innermost; membership->depth > 0;
         context = context->parent) {
        const struct level *level = &membership->levels[--membership->depth];
        const covey_scheduler *scheduler = context->scheduler;
        job->view.note = level->note;
        if (scheduler->policy->done)
            scheduler->policy->done(scheduler->state, &job->view, level->worker);
    }
}

void context_note_end(struct job *job)
{
    pthread_rwlock_t *lock = &job->node->contexts.lock;
    pthread_rwlock_rdlock(lock);
    tell_policies(job);
    pthread_rwlock_unlock(lock);
}

struct job *contexts_surrender(struct node *node)
{
    struct contexts *contexts = &node->contexts;
    if (atomic_load(&contexts->queued) == 0)
        return NULL;
    struct job *job = NULL;
    pthread_rwlock_rdlock(&contexts->lock);
    for (int i = 0; !job && i < contexts->count; i++) {
        const covey_scheduler *scheduler = contexts->all[i]->scheduler;
        if (scheduler && scheduler->policy->surrender)
            job = (struct job *)scheduler->policy->surrender(scheduler->state);
    }
    if (job) {
        take_out(job);
        tell_policies(job);
    }
    pthread_rwlock_unlock(&contexts->lock);
    return job;
}
