/* The loop of a CPU worker. */
#include "node/cpu.h"
#include "base/clock.h"
#include "node/access.h"
#include "node/task.h"

/* In seconds, for a task that was too short to be sampled. */
static const double SURPRISINGLY_LONG = 1e-4;

struct cpu {
    struct worker worker;
    struct resources resources;
    struct track track;
};

covey_status cpu_create(struct node *node, int index, struct worker **result)
{
    struct worker *worker = worker_create(sizeof(struct cpu), node, index, index);
    if (!worker)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for CPU worker %d", index);
    worker->view.kind = COVEY_KIND_CPU;
    worker->view.name = "CPU";
    *result = worker;
    return COVEY_OK;
}

void cpu_destroy(struct worker *worker)
{
    struct cpu *cpu = (struct cpu *)worker;
    resources_free(&cpu->resources);
    track_free(&cpu->track);
    worker_destroy(worker);
}

static void expect_end(struct worker *worker, double time)
{
    atomic_store_explicit(&worker->busy_until, time, memory_order_relaxed);
}

static void record_time(struct job *job, double predicted, double seconds)
{
    model_record(job->model, COVEY_KIND_CPU, job->work, seconds);
    if (job->may_move || job->is_guest)
        load_note_prediction(job->node, predicted,
                             model_predict(job->model, COVEY_KIND_CPU, job->work));
}

static void call_kernel(struct cpu *cpu, struct job *job)
{
    struct worker *worker = &cpu->worker;
    struct invocation invocation = {.resources = &cpu->resources};
    if (!task_prepare_call(job, worker, &invocation))
        return;
    bool is_traced = worker->node->config.is_traced;
    bool is_sample = is_traced || model_wants_sample(job->model, COVEY_KIND_CPU, job->work,
                                                     counter_read(&worker->tasks));
    /* A movable kernel that was short may turn long, and other ranks must soon hear of that. */
    bool is_timed = is_sample || job->may_move || job->is_guest;
    double start = is_timed ? clock_now() : 0;
    double predicted = is_timed ? model_predict(job->model, COVEY_KIND_CPU, job->work) : 0;
    expect_end(worker, start + (predicted > 0 ? predicted : 0));
    int result = job->kernel->spec.cpu(&invocation.call);
    expect_end(worker, 0);
    double end = is_timed ? clock_now() : 0;
    if (result == 0 && (is_sample || end - start >= SURPRISINGLY_LONG))
        record_time(job, predicted, end - start);
    if (is_traced)
        track_add(&cpu->track, job->kernel->name, start, end);
    task_note_result(job, worker, result);
}

/* The step of a popped task that was parked on its data. */
static void resume(struct job *job)
{
    struct node *node = job->node;
    struct worker *worker = node->workers[job->worker];
    inbox_post(&node->resumed, &job->link);
    worker_wake_near(worker);
}

static void run(struct worker *worker, struct job *job)
{
    job->step = resume;
    if (!access_host(job))
        return;
    if (task_may_run(job))
        call_kernel((struct cpu *)worker, job);
    worker->will_pop = true;
    job_release(job);
    worker->will_pop = false;
    scheduler_retire(job);
}

static struct job *next_task(struct worker *worker)
{
    struct fifo resumed = inbox_take(&worker->node->resumed);
    struct job *job = job_of_link(fifo_pop(&resumed));
    /* The others are for whichever workers are free first. */
    job_wake_all(resumed);
    return job ? job : scheduler_pop(worker);
}

static enum traffic move_messages(const struct node *node, const struct shift *shift)
{
    const struct network *network = &node->config.network;
    return shift->moves_messages ? network->progress(network->context) : TRAFFIC_NONE;
}

static bool become_poller(struct worker *worker)
{
    struct worker *poller = atomic_load(&worker->node->poller);
    return poller == worker ||
           (!poller && atomic_compare_exchange_strong(&worker->node->poller, &poller, worker));
}

static void stop_polling(struct worker *worker)
{
    if (atomic_load_explicit(&worker->node->poller, memory_order_relaxed) == worker)
        atomic_store(&worker->node->poller, NULL);
}

static void idle(struct worker *worker, const struct shift *shift)
{
    enum traffic traffic = move_messages(worker->node, shift);
    bool polls = traffic != TRAFFIC_NONE && (become_poller(worker) || shift->always_polls);
    if (!polls)
        stop_polling(worker);
    else if (traffic == TRAFFIC_MOVING)
        worker_rise(worker);
    worker_rest(worker, polls);
}

void cpu_work(struct worker *worker, const struct shift *shift)
{
    this_worker = worker;
    while (!shift->is_over(shift->context)) {
        struct job *job = next_task(worker);
        if (job) {
            worker_rise(worker);
            stop_polling(worker);
            run(worker, job);
            move_messages(worker->node, shift);
        } else if (shift->ends_when_idle) {
            break;
        } else {
            idle(worker, shift);
        }
    }
    worker_rise(worker);
    stop_polling(worker);
    this_worker = NULL;
}

static bool is_closing(void *node)
{
    return atomic_load(&((struct node *)node)->is_closing);
}

static void *cpu_main(void *argument)
{
    struct worker *worker = argument;
    struct node *node = worker->node;
    cpu_work(worker, &(struct shift){.is_over = is_closing,
                                     .context = node,
                                     .moves_messages = node->config.network.any_thread});
    return NULL;
}

covey_status cpu_start(struct worker *worker)
{
    return thread_start(&worker->thread, worker->node, worker->core, "covey-cpu", cpu_main, worker);
}

void cpu_write_trace(const struct worker *worker, struct trace_writer *writer)
{
    char name[32];
    snprintf(name, sizeof name, "CPU %d", worker->index);
    trace_write_track(writer, name, &((const struct cpu *)worker)->track);
}
