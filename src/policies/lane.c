/* Keeps a lane's account in step with its queue. */
#include "policies/lane.h"

#include <math.h>

static const double LONGEST_CHARGE = 1e6; /* Seconds; sums of nanoseconds must not overflow. */

void lane_init(struct lane *lane, const covey_scheduler *scheduler, int group,
               const struct recipe *recipe)
{
    *lane = (struct lane){.group = group};
    int workers = covey_scheduler_worker_count(scheduler);
    for (int worker = workers - 1; worker >= 0; worker--)
        if (covey_scheduler_worker(scheduler, worker)->group == group) {
            lane->first_worker = worker;
            lane->worker_count++;
        }
    lane->is_cpu = covey_scheduler_worker(scheduler, lane->first_worker)->kind == COVEY_KIND_CPU;
    double tasks = lane->is_cpu ? recipe->cpu_tasks : recipe->gpu_tasks;
    lane->most_waiting = (int)fmin(tasks * lane->worker_count, INT32_MAX);
    lane->most_queued = (int64_t)ceil(1e9 * recipe->queue_seconds) * lane->worker_count;
    /* With one group, a task has no other memory to be in. */
    bool sorts = recipe->queue == BY_RESIDENCE && lane->worker_count < workers;
    lane->search = sorts ? recipe->search : 1;
    queue_init(&lane->queue);
    lane->queue.ignores_priority = recipe->queue == BY_AGE;
}

void lane_destroy(struct lane *lane)
{
    queue_destroy(&lane->queue);
}

bool lane_has_room(const struct lane *lane)
{
    int waiting = atomic_load(&lane->waiting);
    if (waiting < lane->worker_count)
        return true;
    return (!lane->most_waiting || waiting < lane->most_waiting) &&
           (!lane->most_queued || atomic_load(&lane->queued) < lane->most_queued);
}

bool lane_has_idle_worker(const struct lane *lane)
{
    return atomic_load(&lane->jobs) < lane->worker_count;
}

double lane_wait(const struct lane *lane, const covey_job *job)
{
    if (lane_has_idle_worker(lane))
        return 0;
    int64_t ahead = atomic_load(&lane->running);
    if (!queue_yields_to(&lane->queue, job))
        ahead += atomic_load(&lane->queued);
    return 1e-9 * (double)ahead / lane->worker_count;
}

int64_t lane_backlog(const struct lane *lane)
{
    return queue_size(&lane->queue) ? atomic_load(&lane->queued) / lane->worker_count : -1;
}

static int64_t charge(const covey_job *job)
{
    return (int64_t)(1e9 * job->note);
}

void lane_push(struct lane *lane, covey_job *job, double seconds)
{
    job->note = fmin(seconds, LONGEST_CHARGE);
    atomic_fetch_add(&lane->jobs, 1);
    atomic_fetch_add(&lane->waiting, 1);
    atomic_fetch_add(&lane->queued, charge(job));
    queue_push(&lane->queue, job);
}

static void stop_waiting(struct lane *lane, const covey_job *job)
{
    atomic_fetch_sub(&lane->queued, charge(job));
    atomic_fetch_sub(&lane->waiting, 1);
}

covey_job *lane_pop(struct lane *lane)
{
    covey_job *job = lane->search > 1
                         ? queue_pop_resident(&lane->queue, lane->first_worker, lane->search)
                         : queue_pop(&lane->queue, COVEY_NO_WORKER);
    if (job) {
        stop_waiting(lane, job);
        atomic_fetch_add(&lane->running, charge(job));
    }
    return job;
}

void lane_done(struct lane *lane, const covey_job *job)
{
    atomic_fetch_sub(&lane->running, charge(job));
    atomic_fetch_sub(&lane->jobs, 1);
}

static covey_job *forget(struct lane *lane, covey_job *job)
{
    if (job) {
        stop_waiting(lane, job);
        atomic_fetch_sub(&lane->jobs, 1);
    }
    return job;
}

covey_job *lane_surrender(struct lane *lane)
{
    return forget(lane, queue_pop_late(&lane->queue));
}

covey_job *lane_empty(struct lane *lane)
{
    covey_job *first = NULL;
    size_t count = 0;
    for (covey_job **end = &first; (*end = forget(lane, queue_pop(&lane->queue, COVEY_NO_WORKER)));
         end = &(*end)->links[0])
        count++;
    atomic_store(&lane->dealt, count);
    atomic_store(&lane->popped_since, 0);
    return first;
}
