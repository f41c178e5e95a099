/* The loop of a GPU worker: it keeps the pipeline full, and copies ahead for the next tasks. */
#include "node/gpu_state.h"

void gpu_post_job(struct gpu *gpu, struct job *job)
{
    inbox_post(&gpu->posted_jobs, &job->link);
    worker_wake(&gpu->worker);
}

static bool precedes(const covey_job *first, const covey_job *second)
{
    return first->priority != second->priority ? first->priority > second->priority
                                               : first->order < second->order;
}

static void line_up(struct gpu *gpu, struct job *job)
{
    if (gpu_holds_back(gpu, job_queue(job))) {
        fifo_push(&gpu->aside, &job->link);
        scheduler_note_end(job);
        return;
    }
    struct chain **place = &gpu->ahead;
    while (*place && precedes(&job_of_link(*place)->view, &job->view))
        place = &(*place)->next;
    job->link.next = *place;
    *place = &job->link;
    gpu->ahead_count++;
    bay_of(gpu, job)->lined_up++;
    gpu_expect(gpu, job);
}

static struct job *leave_line(struct gpu *gpu, struct chain **place)
{
    struct job *job = job_of_link(*place);
    *place = job->link.next;
    gpu->ahead_count--;
    bay_of(gpu, job)->lined_up--;
    return job;
}

static bool review_queues(struct gpu *gpu)
{
    queue_set suspended = atomic_load(&gpu->worker.node->queues.suspended);
    if (suspended == gpu->suspended)
        return false;
    gpu->suspended = suspended;
    gpu_tend_interrupts(gpu);
    gpu_dismiss_held(gpu);
    struct fifo jobs = gpu->aside;
    gpu->aside = (struct fifo){0};
    while (gpu->ahead)
        fifo_push(&jobs, &leave_line(gpu, &gpu->ahead)->link);
    while (jobs.first)
        line_up(gpu, job_of_link(fifo_pop(&jobs)));
    return true;
}

/* It is a launch, unless it was parked. */
static void take_posted_task(struct gpu *gpu, struct job *job)
{
    struct bay *bay = bay_of(gpu, job);
    bay->parked -= job->is_parked;
    bay->jobs += !job->is_parked;
    job->is_parked = false;
    job->worker = gpu->worker.index;
    line_up(gpu, job);
}

static bool take_posted_jobs(struct gpu *gpu)
{
    struct fifo posted = inbox_take(&gpu->posted_jobs);
    bool has_any = posted.first;
    while (posted.first) {
        struct job *job = job_of_link(fifo_pop(&posted));
        if (job->kind == JOB_TASK) {
            take_posted_task(gpu, job);
        } else if (job->kind == JOB_ACCESS) {
            fifo_push(&gpu->accesses, &job->link);
        } else {
            gpu_discard(gpu, job->uses[0].data);
            job_wake(job);
        }
    }
    return has_any;
}

/* A starved job keeps its place and holds up the rest, or they could take its memory for ever. */
static bool serve_accesses(struct gpu *gpu)
{
    bool has_served = false;
    while (gpu->accesses.first && !gpu->is_starved) {
        struct fifo before = gpu->accesses;
        gpu->is_starved =
            gpu_serve_access(gpu, job_of_link(fifo_pop(&gpu->accesses))) == ATTEMPT_STARVED;
        if (gpu->is_starved)
            gpu->accesses = before;
        else
            has_served = true;
    }
    return has_served;
}

/* One more than it copies ahead for, so that a task made ready by the last launch can come next.
 * Parked tasks may be waiting for a suspended queue, and then must not keep others out. */
static bool wants_task(const struct gpu *gpu, const struct bay *bay)
{
    const struct settings *settings = gpu->worker.node->config.settings;
    int taken = bay->lined_up + bay->ordinary.launched + (gpu->suspended ? 0 : bay->parked);
    return bay->lined_up <= settings->cuda.prefetch &&
           taken <= settings->cuda.pipeline + settings->cuda.prefetch;
}

static bool take_tasks(struct gpu *gpu)
{
    bool has_taken = false;
    LIST_EACH (link, &gpu->bays) {
        struct bay *bay = CONTAINER(link, struct bay, link);
        for (struct job *job;
             wants_task(gpu, bay) &&
             (job = scheduler_pop(&gpu->worker, bay == &gpu->whole ? NULL : bay));) {
            bay->jobs++;
            line_up(gpu, job);
            has_taken = true;
        }
    }
    return has_taken;
}

static bool has_room(struct gpu *gpu, const struct job *job)
{
    const struct channel *channel = channel_of(bay_of(gpu, job), job_queue(job));
    return channel->launched < gpu->worker.node->config.settings->cuda.pipeline &&
           (!channel->streams || (channel->streams & ~gpu->sealed));
}

static bool launch_next(struct gpu *gpu)
{
    struct chain **place = &gpu->ahead;
    while (*place && !has_room(gpu, job_of_link(*place)))
        place = &(*place)->next;
    if (!*place || gpu->is_starved)
        return false;
    struct job *job = leave_line(gpu, place);
    enum attempt attempt = gpu_launch(gpu, job);
    gpu->is_starved = attempt == ATTEMPT_STARVED;
    if (gpu->is_starved)
        line_up(gpu, job);
    if (attempt == ATTEMPT_PARKED) {
        job->is_parked = true;
        bay_of(gpu, job)->parked++;
        gpu_expect(gpu, job);
    }
    return !gpu->is_starved;
}

/* One copy at a time, on an idle link, so that a copy that a launch needs waits for one at most. */
static void prefetch(struct gpu *gpu)
{
    int64_t depth = gpu->worker.node->config.settings->cuda.prefetch;
    for (struct chain *link = gpu->ahead; link && depth > 0; link = link->next, depth--) {
        struct job *job = job_of_link(link);
        for (; job->prefetched < job->use_count && job->prefetched < UINT32_MAX;
             job->prefetched++) {
            const struct use *use = &job->uses[job->prefetched];
            if (gpu->streams[STREAM_IN].length > 0)
                return;
            if (!use_has_bytes(use) || !(use->mode & COVEY_MODE_READ))
                continue;
            if (!gpu_reserve_ahead(gpu, use))
                return;
            gpu_fetch(gpu, use, NULL);
        }
    }
}

static bool advance(struct gpu *gpu)
{
    bool has_moved = gpu_streams_poll(gpu);
    gpu->is_starved = false;
    gpu_tend_channels(gpu);
    for (bool has_launched = true; has_launched;) {
        counter_add(&gpu->beats, 2);
        has_moved |= gpu_issue_posted_copies(gpu);
        has_moved |= take_posted_jobs(gpu);
        has_moved |= serve_accesses(gpu);
        has_moved |= take_tasks(gpu);
        has_moved |= review_queues(gpu);
        has_launched = launch_next(gpu);
        has_moved |= has_launched;
    }
    if (has_moved && !gpu->is_starved)
        prefetch(gpu);
    gpu_tend_interrupts(gpu);
    gpu_watch_gates(gpu);
    return has_moved;
}

void gpu_work(struct gpu *gpu)
{
    struct worker *worker = &gpu->worker;
    this_worker = worker;
    while (!atomic_load(&worker->node->is_closing) || gpu->in_flight) {
        counter_add(&gpu->beats, 1);
        bool has_moved = advance(gpu);
        counter_add(&gpu->beats, 1);
        if (has_moved)
            worker_rise(worker);
        else
            worker_rest(worker, gpu->in_flight || gpu->is_starved, FOREVER);
    }
}
