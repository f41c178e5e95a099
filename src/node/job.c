/* Each data grants its uses in submission order: many readers together, many commutative updates,
 * or one writer. */
#include "node/job.h"
#include "node/commute.h"
#include "node/passport.h"
#include "node/sharing/lineage.h"
#include "node/sharing/membership.h"
#include "node/tracing.h"

#include <string.h>

_Static_assert(sizeof(struct use) % _Alignof(max_align_t) == 0, "payloads must stay aligned");

struct job *job_create(struct node *node, enum job_kind kind, job_step *step, size_t use_count,
                       size_t payload_size)
{
    struct job *job = pool_take(&node->pool, job_size(use_count, payload_size));
    if (!job)
        return NULL;
    /* In two parts, since compilers clear more than 80 bytes with a slow-starting instruction. */
    memset(job, 0, sizeof *job / 2);
    memset((char *)job + sizeof *job / 2, 0, sizeof *job / 2);
    job->step = step;
    atomic_init(&job->missing, 1);
    job->node = node;
    job->use_count = use_count;
    job->payload_size = payload_size;
    job->kind = (uint8_t)kind;
    return job;
}

void job_add_condition(struct job *job)
{
    atomic_fetch_add_explicit(&job->missing, 1, memory_order_relaxed);
}

static bool divert(struct job *job)
{
    const struct network *network = &job->node->config.network;
    return network->divert && network->divert(network->context, job);
}

void job_start(struct job *job)
{
    if (!divert(job))
        job_wake(job);
}

/* Whether that leaves the job with all its data to itself. */
static bool count_off(struct job *job, size_t count)
{
    /* Whoever finds only its own share missing is the last, and need not write. */
    if (atomic_load_explicit(&job->missing, memory_order_acquire) != count &&
        atomic_fetch_sub_explicit(&job->missing, count, memory_order_acq_rel) != count)
        return false;
    return !job->commutes || commute_take_turn(job);
}

void job_satisfy(struct job *job)
{
    if (count_off(job, 1))
        job_start(job);
}

/* Under the data's lock. */
static bool grant(struct data *data, const struct use *use)
{
    if (data->has_writer && !(use->commutes && use->commutes == data->commutes))
        return false;
    if (use->mode == COVEY_MODE_READ) {
        data->readers++;
        return true;
    }
    if (data->readers)
        return false;
    data->has_writer = true;
    data->commutes = use->commutes;
    data->commuters += use->commutes != COMMUTES_NOT;
    return true;
}

/* Whether it was granted at once. */
static bool enqueue(struct use *use)
{
    struct data *data = use->data;
    spin_lock(&data->lock);
    bool granted = !data->queue.first && grant(data, use);
    if (!granted)
        fifo_push(&data->queue, &use->link);
    spin_unlock(&data->lock);
    return granted;
}

static void tell_queues(struct job *job)
{
    if (job->membership && job->membership->listed_in)
        queue_enlist(job);
    if (!job->rides)
        lineage_trace(job);
}

bool job_enqueue(struct job *job)
{
    struct node *node = job->node;
    job->view.order = counter_add(&node->submitted, 1);
    seat_notice_work(node);
    if (atomic_load_explicit(&node->queues.slot_count, memory_order_relaxed))
        tell_queues(job);
    size_t missing = atomic_load_explicit(&job->missing, memory_order_relaxed);
    atomic_store_explicit(&job->missing, missing + job->use_count, memory_order_relaxed);
    size_t met = 1;
    for (size_t i = 0; i < job->use_count; i++) {
        struct use *use = &job->uses[i];
        use->job = job;
        job->commutes |= use->commutes != COMMUTES_NOT;
        met += !use->mode || job->rides || enqueue(use);
    }
    return count_off(job, met) && !divert(job);
}

void job_submit(struct job *job)
{
    if (job_enqueue(job))
        job_wake(job);
}

void job_wake(struct job *job)
{
    static _Thread_local struct fifo *deferred;
    /* A task's step only queues it. */
    if (job->kind == JOB_TASK && !job->failed) {
        job->step(job);
    } else if (deferred) {
        fifo_push(deferred, &job->link);
    } else {
        struct fifo later = {0};
        deferred = &later;
        for (; job; job = job_of_link(fifo_pop(&later)))
            job->step(job);
        deferred = NULL;
    }
}

void job_wake_all(struct fifo jobs)
{
    while (jobs.first)
        job_wake(job_of_link(fifo_pop(&jobs)));
}

void job_record_failure(struct job *job, covey_status status, bool is_consequence)
{
    job->failed = true;
    failure_record(job_failures(job), status, is_consequence, job->view.order);
    if (job_queue(job) && !job->is_guest)
        failure_record(&job_queue(job)->failures, status, is_consequence, job->view.order);
}

void job_fail(struct job *job, covey_status status)
{
    job_record_failure(job, status, false);
}

struct data *job_failed_input(const struct job *job)
{
    for (size_t i = 0; i < job->use_count; i++)
        if ((job->uses[i].mode & COVEY_MODE_READ) && data_has_failed(job->uses[i].data))
            return job->uses[i].data;
    return NULL;
}

struct data *job_first_output(const struct job *job)
{
    for (size_t i = 0; i < job->use_count; i++)
        if (use_is_output(&job->uses[i]))
            return job->uses[i].data;
    return NULL;
}

size_t job_pool_bytes(const struct job *job, covey_memory memory)
{
    size_t bytes = 0;
    for (size_t i = 0; i < job->use_count; i++)
        if (job->uses[i].mode && (memory == NO_MEMORY || job->uses[i].data->user_memory != memory))
            bytes += arena_footprint(job->uses[i].data->bytes);
    return bytes;
}

void job_notify_watcher(struct job *job)
{
    struct watcher *watcher = job->watcher;
    job->watcher = NULL;
    if (watcher)
        watcher->notify(watcher);
}

static void release(const struct use *use)
{
    struct data *data = use->data;
    struct fifo granted = {0};
    spin_lock(&data->lock);
    if (use->mode == COVEY_MODE_READ)
        data->readers--;
    else
        data->has_writer = use->commutes && --data->commuters > 0;
    while (data->queue.first && grant(data, CONTAINER(data->queue.first, struct use, link)))
        fifo_push(&granted, fifo_pop(&data->queue));
    spin_unlock(&data->lock);
    while (granted.first)
        job_satisfy(CONTAINER(fifo_pop(&granted), struct use, link)->job);
}

static void outdate_passport(struct data *data)
{
    struct passport *passport = data_passport(data);
    if (passport && passport->is_fresh)
        passport->is_fresh = false;
    else
        passport_expire(data);
}

void job_release(struct job *job)
{
    if (job->span)
        tracing_release(job);
    /* Locks are taken one after another, and so would their cache misses be. */
    for (size_t i = 1; i < job->use_count; i++)
        __builtin_prefetch(job->uses[i].data, 1);
    for (size_t i = 0; i < job->use_count; i++) {
        const struct use *use = &job->uses[i];
        if (use->mode == COVEY_MODE_WRITE || (use->mode == COVEY_MODE_UPDATE && job->failed))
            data_set_failed(use->data, job->failed);
        if (!use->mode || job->rides)
            continue;
        if (use->mode & COVEY_MODE_WRITE)
            outdate_passport(use->data);
        if (use->commutes)
            commute_end_turn(use->data);
        release(use);
    }
}

static void take_leave(struct job *job)
{
    job_notify_watcher(job);
    if (job->membership)
        membership_end(job);
}

void job_retire(struct job *job)
{
    struct node *node = job->node;
    take_leave(job);
    pool_give(&node->pool, job, job_size(job->use_count, job->payload_size));
    seat_note_retired(node, 1);
}

void job_retire_later(struct job *job, struct retirees *retirees)
{
    take_leave(job);
    retirees->count++;
    pool_give_later(&job->node->pool, &retirees->memory, job,
                    job_size(job->use_count, job->payload_size));
}

void job_retire_all(struct node *node, struct retirees *retirees)
{
    if (retirees->count == 0)
        return;
    pool_give_batch(&node->pool, &retirees->memory);
    seat_note_retired(node, retirees->count);
    retirees->count = 0;
}

void job_finish(struct job *job)
{
    job_release(job);
    job_retire(job);
}
