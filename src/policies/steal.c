/* Work stealing. A job goes to the worker whose cache is likely to hold its data, and a worker that
 * runs dry takes from the others, the nearest first. */
#include "policies/policies.h"
#include "policies/queue.h"

#include <stdlib.h>

struct steal {
    int count;
    bool has_groups;
    atomic_bool has_priorities; /* Until then, no worker need look beyond its own queue. */
    struct queue queues[];
};

static covey_status steal_open(covey_scheduler *scheduler, void **state)
{
    int count = covey_scheduler_worker_count(scheduler);
    struct steal *steal =
        aligned_alloc(QUEUE_ALIGNMENT, sizeof *steal + (size_t)count * sizeof(struct queue));
    if (!steal)
        return COVEY_ERROR_MEMORY;
    steal->count = count;
    steal->has_groups = covey_scheduler_worker(scheduler, count - 1)->group > 0;
    atomic_init(&steal->has_priorities, false);
    for (int i = 0; i < count; i++)
        queue_init(&steal->queues[i]);
    *state = steal;
    return COVEY_OK;
}

static void steal_close(void *state)
{
    struct steal *steal = state;
    for (int i = 0; i < steal->count; i++)
        queue_destroy(&steal->queues[i]);
    free(steal);
}

static int next_worker(const struct steal *steal, int worker)
{
    return worker + 1 == steal->count ? 0 : worker + 1;
}

static int choose(const struct steal *steal, const covey_job *job, int worker)
{
    if (worker == COVEY_NO_WORKER)
        worker = covey_job_last_writer(job);
    if (worker == COVEY_NO_WORKER)
        worker = (int)(job->order % (uint64_t)steal->count);
    while (steal->has_groups && !covey_job_can_run(job, worker))
        worker = next_worker(steal, worker);
    return worker;
}

static int steal_push(void *state, covey_job *job, int worker)
{
    struct steal *steal = state;
    if (job->priority && !atomic_load_explicit(&steal->has_priorities, memory_order_relaxed))
        atomic_store(&steal->has_priorities, true);
    worker = choose(steal, job, worker);
    queue_push(&steal->queues[worker], job);
    /* Thieves in other groups must be woken too. */
    return steal->has_groups ? COVEY_NO_WORKER : worker;
}

static int most_urgent(const struct steal *steal, int worker)
{
    int best = worker;
    for (int i = next_worker(steal, worker); i != worker; i = next_worker(steal, i))
        if (queue_size(&steal->queues[i]) &&
            (!queue_size(&steal->queues[best]) ||
             queue_priority(&steal->queues[i]) > queue_priority(&steal->queues[best])))
            best = i;
    return best;
}

static covey_job *steal_pop(void *state, int worker)
{
    struct steal *steal = state;
    covey_job *job = NULL;
    if (atomic_load_explicit(&steal->has_priorities, memory_order_relaxed))
        job = queue_pop(&steal->queues[most_urgent(steal, worker)], worker);
    for (int i = 0, victim = worker; !job && i < steal->count; i++) {
        job = queue_pop(&steal->queues[victim], worker);
        victim = next_worker(steal, victim);
    }
    return job;
}

static covey_job *steal_surrender(void *state)
{
    struct steal *steal = state;
    struct queue *longest = &steal->queues[0];
    for (int i = 1; i < steal->count; i++)
        if (queue_size(&steal->queues[i]) > queue_size(longest))
            longest = &steal->queues[i];
    return queue_pop_late(longest);
}

const covey_policy policy_steal = {.size = sizeof(covey_policy),
                                   .name = "steal",
                                   .open = steal_open,
                                   .close = steal_close,
                                   .push = steal_push,
                                   .pop = steal_pop,
                                   .surrender = steal_surrender,
                                   .is_bypassable = true};
