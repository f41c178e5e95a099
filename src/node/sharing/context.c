/* Creates, resizes and destroys contexts. Whatever may block, such as making a partition, is done
 * before the workers are locked out. */
#include "base/graveyard.h"
#include "node/job.h"

#include <stdlib.h>
#include <string.h>

void contexts_open(struct node *node)
{
    /* Idle workers read it all the time, and would otherwise keep a writer out. */
    node->contexts.lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_mutex_init(&node->contexts.changing, NULL);
}

void contexts_close(struct node *node)
{
    struct contexts *contexts = &node->contexts;
    for (int i = 0; i < contexts->count; i++) {
        context_close_policy(contexts->all[i]->scheduler);
        free(contexts->all[i]->own.places);
        atomic_store(&contexts->all[i]->is_destroyed, true);
        context_release(contexts->all[i]);
    }
    for (int i = 0; i < node->gpu_count; i++)
        free(contexts->splits[i].groups);
    pthread_rwlock_destroy(&contexts->lock);
    pthread_mutex_destroy(&contexts->changing);
}

void context_retain(covey_context *context)
{
    atomic_fetch_add(&context->references, 1);
}

void context_release(covey_context *context)
{
    if (context && atomic_fetch_sub(&context->references, 1) == 1)
        graveyard_bury(context, sizeof *context);
}

static int index_of(const struct contexts *contexts, const char *name)
{
    int index = 0;
    while (index < contexts->count && strcmp(contexts->all[index]->name, name) != 0)
        index++;
    return index;
}

covey_context *context_find(struct node *node, const char *name)
{
    struct contexts *contexts = &node->contexts;
    pthread_rwlock_rdlock(&contexts->lock);
    int index = index_of(contexts, name);
    covey_context *context = index < contexts->count ? contexts->all[index] : NULL;
    pthread_rwlock_unlock(&contexts->lock);
    return context;
}

static void dispatch_all(struct fifo jobs)
{
    while (jobs.first)
        scheduler_dispatch(job_of_link(fifo_pop(&jobs)));
}

/* Ranks with the same GPUs would all say the same. */
static void tell_of_rounding(const covey_context *context, int asked)
{
    for (int i = 0; context->node->config.rank == 0 && i < context->own.count; i++) {
        const struct place *place = &context->own.places[i];
        if (place_partition_sms(place) > asked)
            warn("context \"%.64s\" has %d SMs on GPU %d, the fewest that hold the %d it asked for",
                 context->name, place->view.sms, place->view.memory - 1, asked);
    }
}

/* Under `changing`. Gives the context these workers, adding it to the rank's if it `is_new`. */
static covey_status staff(covey_context *context, const covey_context_spec *spec, bool is_new)
{
    struct node *node = context->node;
    struct contexts *contexts = &node->contexts;
    struct roster roster = {0};
    covey_status status = roster_create(node, context, spec, &roster);
    if (status)
        return status;
    struct fifo evicted = {0};
    struct roster old = context->own;
    pthread_rwlock_wrlock(&contexts->lock);
    context->own = roster;
    if (is_new)
        contexts->all[contexts->count++] = context;
    status = context_reopen_tree(context, &evicted);
    if (status) {
        context->own = old;
        contexts->count -= is_new;
    }
    pthread_rwlock_unlock(&contexts->lock);
    if (status) {
        roster_free(node, &roster);
        return status;
    }
    roster_commit(node, &roster, &old);
    dispatch_all(evicted);
    tell_of_rounding(context, spec->sms);
    return COVEY_OK;
}

static covey_status check_place(const struct contexts *contexts, const covey_context_spec *spec)
{
    int depth = 1;
    for (const covey_context *ancestor = spec->parent; ancestor; ancestor = ancestor->parent)
        depth++;
    if (depth > COVEY_MAX_NESTING)
        return FAIL(COVEY_ERROR_ARGUMENT, "contexts nest at most %d deep", COVEY_MAX_NESTING);
    if (index_of(contexts, spec->name) < contexts->count)
        return FAIL(COVEY_ERROR_ARGUMENT, "another has that name");
    if (contexts->count == COVEY_MAX_CONTEXTS)
        return FAIL(COVEY_ERROR_STATE, "a rank can have at most %d contexts", COVEY_MAX_CONTEXTS);
    return COVEY_OK;
}

covey_status context_create(struct node *node, const covey_context_spec *spec,
                            const covey_policy *policy, covey_context **result)
{
    size_t size = strlen(spec->name) + 1;
    covey_context *context = malloc(sizeof *context + size);
    if (!context)
        return FAIL(COVEY_ERROR_MEMORY, "there is no memory for it");
    *context =
        (covey_context){.node = node, .parent = spec->parent, .policy = policy, .references = 1};
    memcpy(context->name, spec->name, size);
    list_init(&context->queued);
    pthread_mutex_lock(&node->contexts.changing);
    covey_status status = check_place(&node->contexts, spec);
    if (!status)
        status = staff(context, spec, true);
    pthread_mutex_unlock(&node->contexts.changing);
    if (status)
        free(context);
    else
        *result = context;
    return status;
}

covey_status context_resize(covey_context *context, const covey_context_spec *spec)
{
    struct contexts *contexts = &context->node->contexts;
    pthread_mutex_lock(&contexts->changing);
    covey_status status = staff(context, spec, false);
    pthread_mutex_unlock(&contexts->changing);
    return status;
}

static covey_status check_unused(const covey_context *context)
{
    const struct contexts *contexts = &context->node->contexts;
    for (int i = 0; i < contexts->count; i++)
        if (contexts->all[i]->parent == context)
            return FAIL(COVEY_ERROR_STATE, "it is the parent of \"%.64s\"", contexts->all[i]->name);
    return atomic_load(&context->queue_count)
               ? (covey_status)FAIL(COVEY_ERROR_STATE, "it is the context of a queue")
               : COVEY_OK;
}

/* It has no workers, and so nothing in its tree depends on it. */
static void remove_empty(covey_context *context)
{
    struct node *node = context->node;
    struct contexts *contexts = &node->contexts;
    spin_lock(&node->submission);
    contexts->usual = contexts->usual == context ? NULL : contexts->usual;
    spin_unlock(&node->submission);
    pthread_rwlock_wrlock(&contexts->lock);
    int index = index_of(contexts, context->name);
    for (contexts->count--; index < contexts->count; index++)
        contexts->all[index] = contexts->all[index + 1];
    pthread_rwlock_unlock(&contexts->lock);
    free(context->own.places);
    atomic_store(&context->is_destroyed, true);
    context_release(context);
}

covey_status context_destroy(covey_context *context)
{
    struct contexts *contexts = &context->node->contexts;
    pthread_mutex_lock(&contexts->changing);
    covey_status status = check_unused(context);
    if (!status)
        status = staff(context, &COVEY_CONTEXT(), false);
    if (!status)
        remove_empty(context);
    pthread_mutex_unlock(&contexts->changing);
    return status;
}

covey_context_info context_read(const covey_context *context)
{
    covey_context_info info = {.tasks = atomic_load(&context->tasks)};
    pthread_rwlock_t *lock = &context->node->contexts.lock;
    pthread_rwlock_rdlock(lock);
    for (int i = 0; context->scheduler && i < context->scheduler->roster.count; i++) {
        const struct place *place = &context->scheduler->roster.places[i];
        info.cpus += place->view.kind == COVEY_KIND_CPU;
        info.gpus += place->view.kind == COVEY_KIND_GPU;
        info.sms += place_partition_sms(place);
    }
    pthread_rwlock_unlock(lock);
    return info;
}
