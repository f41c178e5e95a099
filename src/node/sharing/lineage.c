/* Vector clocks with an entry for each queue. An entry lapses once its queue's oldest pending task
 * is newer, so nothing need be cleared, even when a slot is reused. */
#include "node/sharing/lineage.h"
#include "base/clock.h"
#include "node/sharing/membership.h"

#include <limits.h>

struct lineage {
    int count;
    struct ancestors {
        uint64_t of_value;
        uint64_t of_readers;
    } by_queue[];
};

static size_t lineage_size(int count)
{
    return sizeof(struct lineage) + (size_t)count * sizeof(struct ancestors);
}

void lineage_free(struct data *data)
{
    if (data->lineage)
        pool_give(&data->node->queues.lineages, data->lineage, lineage_size(data->lineage->count));
}

static uint64_t newer(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

/* Returns the queues that the job needs. */
static queue_set inherit(const struct job *job, int count, uint64_t needs[QUEUE_SLOTS])
{
    const struct queues *queues = &job->node->queues;
    for (int slot = 0; slot < count; slot++)
        needs[slot] = queues->untraced;
    for (const struct use *use = job->uses; use != job->uses + job->use_count; use++) {
        const struct lineage *lineage = use->mode ? use->data->lineage : NULL;
        for (int slot = 0; lineage && slot < lineage->count; slot++) {
            const struct ancestors *ancestors = &lineage->by_queue[slot];
            needs[slot] = newer(needs[slot], ancestors->of_value);
            if (use->mode & COVEY_MODE_WRITE)
                needs[slot] = newer(needs[slot], ancestors->of_readers);
        }
    }
    queue_set needed = 0;
    for (int slot = 0; slot < count; slot++)
        if (queue_owes(&queues->slots[slot], needs[slot]))
            needed |= queue_bit(&queues->slots[slot]);
    return needed;
}

/* Not from the node's pool, where the submitter has reserved only what it needs itself. */
static bool widen(struct data *data, int count)
{
    const struct lineage *old = data->lineage;
    if (old && old->count == count)
        return true;
    struct lineage *lineage = pool_take(&data->node->queues.lineages, lineage_size(count));
    if (!lineage)
        return false;
    lineage->count = count;
    for (int slot = 0; slot < count; slot++)
        lineage->by_queue[slot] =
            old && slot < old->count ? old->by_queue[slot] : (struct ancestors){0};
    lineage_free(data);
    data->lineage = lineage;
    return true;
}

static void bequeath(const struct use *use, int count, const uint64_t needs[QUEUE_SLOTS])
{
    for (int slot = 0; slot < count; slot++) {
        struct ancestors *ancestors = &use->data->lineage->by_queue[slot];
        if (use->mode & COVEY_MODE_WRITE)
            *ancestors = (struct ancestors){.of_value = needs[slot]};
        else
            ancestors->of_readers = newer(ancestors->of_readers, needs[slot]);
    }
}

static void lend_from_task(covey_queue *queue, uint64_t order, int priority)
{
    struct task_loan *loan = &queue->loan_from_tasks;
    if (!queue_owes(queue, loan->order) || priority > loan->priority)
        loan->priority = priority;
    loan->order = newer(loan->order, order);
}

/* The runtime's own tasks have the highest priority, though nothing makes them urgent. */
static void tell_arbiter(const struct job *job, covey_queue *lender, queue_set needed,
                         const uint64_t needs[QUEUE_SLOTS])
{
    struct node *node = job->node;
    if (!needed || (!lender && (job->kind != JOB_TASK || job->view.priority == INT_MAX)))
        return;
    queues_lock(node);
    for (; needed; needed &= needed - 1) {
        int slot = __builtin_ctz(needed);
        if (lender)
            lender->needs[slot] = newer(lender->needs[slot], needs[slot]);
        else
            lend_from_task(&node->queues.slots[slot], needs[slot], job->view.priority);
    }
    if (lender)
        lender->latest_submission = clock_now();
    node->queues.is_stale = true;
    queues_unlock(node);
}

static void tell_access(struct job *job, queue_set needed, const uint64_t needs[QUEUE_SLOTS])
{
    job->needed_queues = needed;
    for (; needed; needed &= needed - 1)
        job->needed_order = newer(job->needed_order, needs[__builtin_ctz(needed)]);
}

void lineage_trace(struct job *job)
{
    struct queues *queues = &job->node->queues;
    covey_queue *own = job->membership ? job->membership->listed_in : NULL;
    covey_queue *lender = own ? own : queues->submitter;
    int count = atomic_load(&queues->slot_count);
    uint64_t needs[QUEUE_SLOTS] = {0};
    queue_set needed = inherit(job, count, needs);
    tell_arbiter(job, lender, lender ? needed & ~queue_bit(lender) : needed, needs);
    if (job->kind == JOB_ACCESS)
        tell_access(job, needed, needs);
    if (own)
        needs[own->slot] = job->view.order;
    for (size_t i = 0; (own || needed) && i < job->use_count; i++) {
        if (job->uses[i].mode && widen(job->uses[i].data, count))
            bequeath(&job->uses[i], count, needs);
        else if (job->uses[i].mode)
            queues->untraced = job->view.order;
    }
}
