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
    struct chain **place = &gpu->ahead;
    while (*place && precedes(&job_of_link(*place)->view, &job->view))
        place = &(*place)->next;
    job->link.next = *place;
    *place = &job->link;
    gpu->ahead_count++;
    gpu_expect(gpu, job);
}

static bool take_posted_jobs(struct gpu *gpu)
{
    struct fifo posted = inbox_take(&gpu->posted_jobs);
    bool has_any = posted.first;
    while (posted.first) {
        struct job *job = job_of_link(fifo_pop(&posted));
        if (job->kind == JOB_TASK) {
            line_up(gpu, job);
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

/* One more than it copies ahead for, so that a task made ready by the last launch can come next. */
static bool take_tasks(struct gpu *gpu)
{
    const struct settings *settings = gpu->worker.node->config.settings;
    int before = gpu->taken;
    while (gpu->ahead_count <= settings->cuda.prefetch &&
           gpu->taken <= settings->cuda.pipeline + settings->cuda.prefetch) {
        struct job *job = scheduler_pop(&gpu->worker);
        if (!job)
            break;
        gpu->taken++;
        line_up(gpu, job);
    }
    return gpu->taken > before;
}

static bool launch_next(struct gpu *gpu)
{
    struct job *job = job_of_link(gpu->ahead);
    if (!job || gpu->is_starved ||
        gpu->launched >= gpu->worker.node->config.settings->cuda.pipeline)
        return false;
    gpu->ahead = job->link.next;
    gpu->ahead_count--;
    enum attempt attempt = gpu_launch(gpu, job);
    gpu->is_starved = attempt == ATTEMPT_STARVED;
    if (gpu->is_starved)
        line_up(gpu, job);
    else if (attempt == ATTEMPT_PARKED)
        gpu_expect(gpu, job);
    return !gpu->is_starved;
}

/* One copy at a time, on an idle link, so that a copy that a launch needs waits for one at most. */
static void prefetch(struct gpu *gpu)
{
    int64_t depth = gpu->worker.node->config.settings->cuda.prefetch;
    for (struct chain *link = gpu->ahead; link && depth > 0; link = link->next, depth--) {
        struct job *job = job_of_link(link);
        for (; job->prefetched < job->use_count; job->prefetched++) {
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
    for (bool has_launched = true; has_launched;) {
        has_moved |= gpu_issue_posted_copies(gpu);
        has_moved |= take_posted_jobs(gpu);
        has_moved |= serve_accesses(gpu);
        has_moved |= take_tasks(gpu);
        has_launched = launch_next(gpu);
        has_moved |= has_launched;
    }
    if (has_moved && !gpu->is_starved)
        prefetch(gpu);
    return has_moved;
}

void gpu_work(struct gpu *gpu)
{
    struct worker *worker = &gpu->worker;
    this_worker = worker;
    while (!atomic_load(&worker->node->is_closing) || gpu->in_flight) {
        if (advance(gpu))
            worker_rise(worker);
        else
            worker_rest(worker, gpu->in_flight || gpu->is_starved);
    }
}
