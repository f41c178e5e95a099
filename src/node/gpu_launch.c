/* Takes one job through a GPU. A task lets its dependants go as soon as it is launched, so that
 * those on the same GPU chain on the device with no trip to the host. */
#include "base/clock.h"
#include "node/access.h"
#include "node/gpu_state.h"
#include "node/kernel_file.h"
#include "node/model_choice.h"
#include "node/model_partition.h"
#include "node/task.h"
#include "node/tracing.h"

#include <math.h>

/* Every copy starts before the job waits for any. */
static enum attempt gather(struct gpu *gpu, struct job *job)
{
    enum attempt attempt = gpu_reserve(gpu, job);
    if (attempt != ATTEMPT_DONE)
        return attempt;
    bool is_ready = true;
    for (size_t i = 0; i < job->use_count; i++)
        if (use_has_bytes(&job->uses[i]))
            is_ready &= gpu_fetch(gpu, &job->uses[i], NULL);
    for (size_t i = 0; !is_ready && i < job->use_count; i++)
        if (use_has_bytes(&job->uses[i]) && !gpu_fetch(gpu, &job->uses[i], job))
            return ATTEMPT_PARKED;
    return ATTEMPT_DONE;
}

/* Right behind a kernel that it depends on, which needs no mark, or else the shortest. */
static int choose_stream(const struct gpu *gpu, uint64_t streams, const struct hazards *hazards)
{
    int shortest = __builtin_ctzll(streams);
    for (; streams; streams &= streams - 1) {
        int i = __builtin_ctzll(streams);
        const struct stream *stream = &gpu->streams[i];
        if (stream->length &&
            CONTAINER(stream->operations.previous, struct operation, link)->serial <=
                hazards->serials[i])
            return i;
        if (stream->length < gpu->streams[shortest].length)
            shortest = i;
    }
    return shortest;
}

/* Once the job has begun. */
static int implementation_of(const struct job *job)
{
    return job->view.implementation - 1;
}

/* Launches have nothing in common, and a partition's time must not pass for the whole GPU's. */
static struct choice choose(struct gpu *gpu, struct job *job)
{
    const struct bay *bay = bay_of(gpu, job);
    struct model *own = bay->partition ? model_of_partition(job->model, bay->sms) : NULL;
    job->model = own ? own : job->model;
    struct choice choice =
        model_choose(job->model, COVEY_KIND_GPU, job->view.implementation, job->work, gpu->serial);
    choice.is_sample &= (own || !bay->partition) && job->kernel != job->node->launch_kernel;
    return choice;
}

static struct channel *channel_of_job(struct gpu *gpu, const struct job *job)
{
    return channel_of(bay_of(gpu, job), job_queue(job));
}

static struct operation *begin(struct gpu *gpu, struct job *job)
{
    struct choice choice = choose(gpu, job);
    job->view.implementation = choice.implementation + 1;
    struct hazards hazards = {0};
    for (size_t i = 0; i < job->use_count; i++)
        if (use_has_bytes(&job->uses[i]))
            hazards_add(&hazards, gpu_replica(gpu, job->uses[i].data), job->uses[i].mode);
    uint64_t streams = channel_of_job(gpu, job)->streams & ~gpu->sealed;
    return operation_begin(gpu, choose_stream(gpu, streams, &hazards), &hazards, choice.is_sample);
}

static void occupy(struct gpu *gpu, const struct operation *operation, const struct use *use)
{
    struct data *data = use->data;
    struct gpu_replica *own = gpu_replica(gpu, data);
    operation_touch(operation, own, use->mode);
    spin_lock(&data->lock);
    if (use->mode & COVEY_MODE_WRITE) {
        own->replica.writes++;
        /* Nobody will read a scratch buffer, so it must not count as a value to write back. */
        data->valid = data->shape.form == FORM_SCRATCH ? 0 : memory_bit(gpu_memory(gpu));
    } else {
        own->replica.reads++;
    }
    spin_unlock(&data->lock);
}

struct job *gpu_job_of_call(const covey_call *call)
{
    return ((const struct invocation *)call)->operation->job;
}

static void call_kernel(struct gpu *gpu, struct operation *operation, struct invocation *invocation)
{
    struct job *job = operation->job;
    struct stream *stream = &gpu->streams[operation->stream];
    invocation->resources = &stream->resources;
    invocation->operation = operation;
    invocation->call.stream = stream->handle;
    const struct profiler *profiler = job->node->config.profiler;
    if (profiler)
        profiler->begin(job->kernel->name);
    int result = 0;
    double start = operation->is_sample ? clock_now() : 0;
    const struct gpu_implementation *chosen = &job->kernel->gpu[implementation_of(job)];
    covey_status status =
        chosen->file ? kernel_file_launch(chosen->file, gpu_memory(gpu), &invocation->call, &result)
                     : gpu->driver->launch(chosen->function, &invocation->call, &result);
    if (profiler)
        profiler->end();
    if (status)
        task_fail(job, status);
    if (!operation->is_interrupted || result)
        task_note_result(job, &gpu->worker, result);
    if (operation->is_sample &&
        model_excuses_launch(job->model, implementation_of(job), clock_now() - start))
        operation->is_sample = false;
}

/* False if the task failed before anything went to the device. */
static bool start(struct gpu *gpu, struct job *job)
{
    struct invocation invocation = {0};
    if (!task_may_run(job) || !task_prepare_call(job, &gpu->worker, &invocation))
        return false;
    struct operation *operation = begin(gpu, job);
    if (!operation) {
        task_fail(job, COVEY_ERROR_DEVICE);
        return false;
    }
    operation->job = job;
    if (job->span)
        tracing_note_launch(job, model_predict(job->model, COVEY_KIND_GPU, job->work));
    call_kernel(gpu, operation, &invocation);
    operation_end(gpu, operation);
    channel_of_job(gpu, job)->launched++;
    /* An empty handle has no replica to wait on, yet it must order tasks. */
    operation->has_released = !operation->pass;
    for (size_t i = 0; i < job->use_count; i++) {
        if (use_has_bytes(&job->uses[i]))
            occupy(gpu, operation, &job->uses[i]);
        else if (job->uses[i].mode)
            operation->has_released = false;
    }
    if (operation->has_released)
        job_release(job);
    return true;
}

/* It needs no gate: if the queue is suspended again, it is told to stop. */
void gpu_relaunch(struct gpu *gpu, struct operation *operation)
{
    struct invocation invocation = {0};
    if (task_prepare_call(operation->job, &gpu->worker, &invocation))
        call_kernel(gpu, operation, &invocation);
    if (!invocation.interrupts && !operation->job->failed)
        task_fail(
            operation->job,
            FAIL(COVEY_ERROR_STATE,
                 "it was interrupted, and its function did not call covey_call_interrupt again"));
    operation->is_interrupted = false;
    operation_extend(gpu, operation);
}

static void retire(struct gpu *gpu, struct job *job)
{
    bay_of(gpu, job)->jobs--;
    scheduler_note_end(job);
    job_retire(job);
}

static enum attempt prepare(struct gpu *gpu, struct job *job)
{
    enum attempt attempt = channel_of_job(gpu, job)->streams
                               ? ATTEMPT_DONE
                               : gpu_open_channel(gpu, bay_of(gpu, job), job_queue(job));
    if (attempt == ATTEMPT_FAILED)
        task_fail(job, COVEY_ERROR_DEVICE);
    if (attempt != ATTEMPT_DONE)
        return attempt;
    attempt = gather(gpu, job);
    if (attempt == ATTEMPT_FAILED)
        task_fail(job, COVEY_ERROR_MEMORY);
    return attempt;
}

static void resume(struct job *job)
{
    gpu_post_job((struct gpu *)job->node->workers[job->worker], job);
}

enum attempt gpu_launch(struct gpu *gpu, struct job *job)
{
    job->step = resume;
    enum attempt attempt = task_may_run(job) ? prepare(gpu, job) : ATTEMPT_DONE;
    if (attempt == ATTEMPT_PARKED || attempt == ATTEMPT_STARVED)
        return attempt;
    if (!start(gpu, job)) {
        job_release(job);
        retire(gpu, job);
    }
    return ATTEMPT_DONE;
}

/* Kernels on other streams share the GPU, so the time from start to end overstates what a task
 * costs. The time since the last kernel ended does not, unless several end together. */
static void record_time(struct gpu *gpu, struct operation *operation)
{
    struct bay *bay = bay_of(gpu, operation->job);
    bay = bay->partition ? bay : &gpu->whole;
    double span = gpu->driver->elapsed(operation->start, operation->end);
    double gap = bay->last_end ? gpu->driver->elapsed(bay->last_end, operation->end) : INFINITY;
    if (operation->is_sample)
        load_record_time(operation->job, COVEY_KIND_GPU, implementation_of(operation->job),
                         fmax(fmin(span, gap), span / bay->streams));
    if (gap > 0) {
        void *older = bay->last_end;
        bay->last_end = operation->end;
        operation->end = older;
    }
}

void gpu_complete_kernel(struct gpu *gpu, struct operation *operation, bool failed)
{
    struct job *job = operation->job;
    if (failed)
        task_fail(job, COVEY_ERROR_DEVICE);
    else if (operation->is_timed && !job->failed)
        record_time(gpu, operation);
    for (size_t i = 0; i < job->use_count; i++) {
        const struct use *use = &job->uses[i];
        if (!use_has_bytes(use))
            continue;
        if (failed && (use->mode & COVEY_MODE_WRITE))
            data_set_failed(use->data, true);
        access_end_kernel(use->data, gpu_memory(gpu), use->mode);
    }
    if (!operation->has_released)
        job_release(job);
    if (operation->pass)
        gpu->sealed &= ~stream_bit(operation->stream);
    struct channel *channel = channel_of_job(gpu, job);
    channel->is_draining &= --channel->launched > 0;
    retire(gpu, job);
}

static enum attempt hold(struct gpu *gpu, struct job *job)
{
    struct data *data = job->uses[0].data;
    spin_lock(&data->lock);
    bool is_held = access_claim(data, gpu_memory(gpu), job->uses[0].mode);
    job->holds_gpu_replica = is_held;
    if (is_held)
        gpu_replica(gpu, data)->holds++;
    else
        fifo_push(&data->waiters, &job->link);
    spin_unlock(&data->lock);
    return is_held ? ATTEMPT_DONE : ATTEMPT_PARKED;
}

enum attempt gpu_serve_access(struct gpu *gpu, struct job *job)
{
    if (job->is_optional && !gpu_reserve_now(gpu, job->uses[0].data)) {
        job->arrived(job);
        return ATTEMPT_DONE;
    }
    enum attempt attempt = gather(gpu, job);
    if (attempt == ATTEMPT_DONE)
        attempt = hold(gpu, job);
    if (attempt == ATTEMPT_PARKED || attempt == ATTEMPT_STARVED)
        return attempt;
    if (attempt == ATTEMPT_FAILED)
        job_fail(job, FAIL(COVEY_ERROR_MEMORY, "%s cannot go to the GPU on rank %d: %s",
                           label_describe(job->uses[0].data->label).text, job->node->config.rank,
                           covey_error()));
    job->arrived(job);
    return ATTEMPT_DONE;
}
