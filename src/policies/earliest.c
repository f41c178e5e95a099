/* Earliest finish. Each memory has a lane, which its workers share. A job goes to the lane where
 * the work ahead of it, its transfers and its kernel would be over first. */
#include "policies/policies.h"
#include "policies/queue.h"

#include <math.h>
#include <stdlib.h>

/* A lane deals its jobs out again when a job costs this many times what was charged for it, or when
 * another lane is idle; but first it pops a share of those that it last dealt, to bound the cost.
 */
enum { SURPRISE = 4, SHARE_AFTER_SURPRISE = 32, SHARE_WHILE_OTHERS_IDLE = 2, WORTH_DEALING = 8 };

static const double LONGEST_CHARGE = 1e6; /* Seconds; sums of nanoseconds must not overflow. */

struct lane {
    struct queue queue;
    int first_worker;
    int worker_count;
    atomic_int jobs;        /* Queued or running. */
    _Atomic int64_t queued; /* Nanoseconds. */
    _Atomic int64_t running;
    atomic_size_t dealt;
    atomic_size_t popped_since;
};

struct earliest {
    covey_scheduler *scheduler;
    int count;
    struct lane lanes[];
};

static struct lane *lane_of(struct earliest *earliest, int worker)
{
    return &earliest->lanes[covey_scheduler_worker(earliest->scheduler, worker)->memory];
}

static covey_status earliest_open(covey_scheduler *scheduler, void **state)
{
    int workers = covey_scheduler_worker_count(scheduler);
    int count = covey_scheduler_worker(scheduler, workers - 1)->memory + 1;
    struct earliest *earliest =
        aligned_alloc(QUEUE_ALIGNMENT, sizeof *earliest + (size_t)count * sizeof(struct lane));
    if (!earliest)
        return COVEY_ERROR_MEMORY;
    earliest->scheduler = scheduler;
    earliest->count = count;
    for (int i = 0; i < count; i++) {
        earliest->lanes[i] = (struct lane){.first_worker = 0};
        queue_init(&earliest->lanes[i].queue);
    }
    for (int worker = workers - 1; worker >= 0; worker--) {
        lane_of(earliest, worker)->first_worker = worker;
        lane_of(earliest, worker)->worker_count++;
    }
    *state = earliest;
    return COVEY_OK;
}

static void earliest_close(void *state)
{
    struct earliest *earliest = state;
    for (int i = 0; i < earliest->count; i++)
        queue_destroy(&earliest->lanes[i].queue);
    free(earliest);
}

static int64_t charge(const covey_job *job)
{
    return (int64_t)(1e9 * job->note);
}

static bool has_idle_worker(const struct lane *lane)
{
    return atomic_load(&lane->jobs) < lane->worker_count;
}

static double wait_in(const struct lane *lane, const covey_job *job)
{
    if (has_idle_worker(lane))
        return 0;
    int64_t ahead = atomic_load(&lane->running);
    if (!queue_yields_to(&lane->queue, job))
        ahead += atomic_load(&lane->queued);
    return 1e-9 * (double)ahead / lane->worker_count;
}

/* Sets the job's note to its cost in the lane chosen. A kernel that no GPU has timed goes to the
 * GPU with the fewest jobs: trying it on a CPU could take a thousand times as long. */
static struct lane *choose(struct earliest *earliest, covey_job *job)
{
    struct lane *best = NULL;
    double best_end = INFINITY;
    for (int memory = earliest->count - 1; memory >= COVEY_HOST; memory--) {
        struct lane *lane = &earliest->lanes[memory];
        if (!covey_job_can_run(job, lane->first_worker))
            continue;
        double seconds = covey_job_seconds(job, lane->first_worker);
        bool is_known = seconds >= 0;
        double cost = is_known ? seconds + covey_job_transfer_seconds(job, lane->first_worker) : 0;
        double end = is_known ? wait_in(lane, job) + cost : -1.0 / (1 + atomic_load(&lane->jobs));
        if (!best || (end < best_end && (is_known || memory != COVEY_HOST))) {
            best = lane;
            best_end = end;
            job->note = fmin(cost, LONGEST_CHARGE);
        }
    }
    return best;
}

static int earliest_push(void *state, covey_job *job, int worker)
{
    (void)worker;
    struct lane *lane = choose(state, job);
    atomic_fetch_add(&lane->jobs, 1);
    atomic_fetch_add(&lane->queued, charge(job));
    queue_push(&lane->queue, job);
    return lane->first_worker;
}

static bool should_deal(struct earliest *earliest, struct lane *lane, const covey_job *job)
{
    size_t popped = atomic_fetch_add(&lane->popped_since, 1) + 1;
    size_t dealt = atomic_load(&lane->dealt);
    if (earliest->count == 1 || queue_size(&lane->queue) < WORTH_DEALING ||
        popped < dealt / SHARE_AFTER_SURPRISE)
        return false;
    if (covey_job_seconds(job, lane->first_worker) > SURPRISE * job->note)
        return true;
    for (int i = 0; i < earliest->count && popped >= dealt / SHARE_WHILE_OTHERS_IDLE; i++)
        if (has_idle_worker(&earliest->lanes[i]))
            return true;
    return false;
}

static void deal_again(struct earliest *earliest, struct lane *lane)
{
    covey_job *first = NULL;
    covey_job **end = &first;
    size_t count = 0;
    for (; (*end = queue_pop(&lane->queue, lane->first_worker)); end = &(*end)->links[0], count++) {
        atomic_fetch_sub(&lane->jobs, 1);
        atomic_fetch_sub(&lane->queued, charge(*end));
    }
    atomic_store(&lane->dealt, count);
    atomic_store(&lane->popped_since, 0);
    while (first) {
        covey_job *job = first;
        first = job->links[0];
        covey_scheduler_push(earliest->scheduler, job);
    }
}

static covey_job *earliest_pop(void *state, int worker)
{
    struct lane *lane = lane_of(state, worker);
    covey_job *job = queue_pop(&lane->queue, worker);
    if (!job)
        return NULL;
    atomic_fetch_sub(&lane->queued, charge(job));
    atomic_fetch_add(&lane->running, charge(job));
    if (should_deal(state, lane, job))
        deal_again(state, lane);
    return job;
}

static void earliest_done(void *state, covey_job *job, int worker)
{
    struct lane *lane = lane_of(state, worker);
    atomic_fetch_sub(&lane->running, charge(job));
    atomic_fetch_sub(&lane->jobs, 1);
}

static int64_t backlog(const struct lane *lane)
{
    return queue_size(&lane->queue) ? atomic_load(&lane->queued) / lane->worker_count : INT64_MIN;
}

static covey_job *earliest_surrender(void *state)
{
    struct earliest *earliest = state;
    struct lane *lane = &earliest->lanes[0];
    for (int i = 1; i < earliest->count; i++)
        if (backlog(&earliest->lanes[i]) > backlog(lane))
            lane = &earliest->lanes[i];
    covey_job *job = queue_pop_late(&lane->queue);
    if (job) {
        atomic_fetch_sub(&lane->jobs, 1);
        atomic_fetch_sub(&lane->queued, charge(job));
    }
    return job;
}

const covey_policy policy_earliest = {.size = sizeof(covey_policy),
                                      .name = "earliest",
                                      .open = earliest_open,
                                      .close = earliest_close,
                                      .push = earliest_push,
                                      .pop = earliest_pop,
                                      .done = earliest_done,
                                      .surrender = earliest_surrender};
