/* The loop of a CPU worker. */
#include "node/cpu.h"
#include "base/clock.h"
#include "node/access.h"
#include "node/backoff.h"
#include "node/model_choice.h"
#include "node/sharing/membership.h"
#include "node/task.h"
#include "node/tracing.h"

#include <covey/interrupt.h>

/* Short tasks are retired so many at a time, or fewer if that is much of the window. */
enum { MOST_RETIREES = 32, WINDOW_PER_RETIREE = 8 };

struct cpu {
    struct worker worker;
    struct resources resources;
    long tick; /* When it last began a movable task. */
    struct backoff backoff;
    struct retirees retirees;
    size_t most_retirees;
};

covey_status cpu_create(struct node *node, int index, struct worker **result)
{
    struct worker *worker = worker_create(sizeof(struct cpu), node, index, index);
    if (!worker)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for CPU worker %d", index);
    worker->view.kind = COVEY_KIND_CPU;
    worker->view.name = "CPU";
    size_t share = (size_t)node->config.settings->node.window /
                   (size_t)node->config.placement->cpu_workers / WINDOW_PER_RETIREE;
    ((struct cpu *)worker)->most_retirees = share < MOST_RETIREES ? share : MOST_RETIREES;
    *result = worker;
    return COVEY_OK;
}

void cpu_destroy(struct worker *worker)
{
    struct cpu *cpu = (struct cpu *)worker;
    resources_free(&cpu->resources);
    worker_destroy(worker);
}

static void expect_end(struct worker *worker, double time)
{
    atomic_store_explicit(&worker->busy_until, time, memory_order_relaxed);
}

/* A movable kernel that was short may turn long, and other ranks must soon hear of that. */
static bool is_due_for_sample(struct cpu *cpu, const struct job *job)
{
    if (!job->may_move && !job->is_guest)
        return false;
    long earlier = cpu->tick;
    cpu->tick = clock_tick();
    return cpu->tick != earlier;
}

bool covey_call_should_stop(const covey_call *call, uint64_t progress)
{
    struct invocation *invocation = (struct invocation *)call;
    const covey_queue *queue = call && invocation->job ? job_queue(invocation->job) : NULL;
    if (!queue || queue->level < COVEY_LEVEL_INTERRUPT)
        return false;
    if (!invocation->interrupts && queue_is_suspended(queue)) {
        invocation->job->membership->progress = progress;
        invocation->interrupts = 1;
    }
    return invocation->interrupts;
}

static bool was_interrupted(const struct job *job)
{
    return job->membership && job->membership->implementation;
}

static int call_timed(struct cpu *cpu, int implementation, const struct invocation *invocation)
{
    struct job *job = invocation->job;
    double predicted = model_predict(job->model, COVEY_KIND_CPU, job->work);
    const struct profiler *profiler = job->node->config.profiler;
    if (job->span)
        tracing_note_launch(job, predicted);
    if (profiler)
        profiler->begin(job->kernel->name);
    double start = clock_now();
    expect_end(&cpu->worker, start + (predicted > 0 ? predicted : 0));
    int result = job->kernel->cpu[implementation](&invocation->call);
    expect_end(&cpu->worker, 0);
    double end = clock_now();
    if (profiler)
        profiler->end();
    if (result == 0 && !invocation->interrupts && !was_interrupted(job))
        load_record_time(job, COVEY_KIND_CPU, implementation, end - start);
    if (job->span && result == 0 && invocation->interrupts)
        tracing_note_part(job, cpu->worker.index, start, end);
    else if (job->span)
        tracing_note_times(job, cpu->worker.index, start, end);
    return result;
}

#define INTERRUPTED (-1.0)

/* Returns what its model expected of a short task, INFINITY for another, or INTERRUPTED. */
static double call_kernel(struct cpu *cpu, struct job *job)
{
    struct worker *worker = &cpu->worker;
    struct invocation invocation;
    invocation_begin(&invocation, &cpu->resources, job);
    if (!task_prepare_call(job, worker, &invocation))
        return INFINITY;
    if (was_interrupted(job)) {
        job->view.implementation = job->membership->implementation;
        invocation.call.resume_at = job->membership->progress;
    }
    struct choice choice = model_choose(job->model, COVEY_KIND_CPU, job->view.implementation,
                                        job->work, counter_read(&worker->tasks));
    bool is_timed = choice.is_sample || worker->node->is_observed || is_due_for_sample(cpu, job);
    int result = is_timed ? call_timed(cpu, choice.implementation, &invocation)
                          : job->kernel->cpu[choice.implementation](&invocation.call);
    if (invocation.interrupts && result == 0) {
        job->membership->implementation = choice.implementation + 1;
        return INTERRUPTED;
    }
    task_note_result(job, worker, result);
    return choice.seconds;
}

/* For a task whose data is on the host now, and perhaps half updated. */
static void go_on_later(struct job *job)
{
    job->memories = memory_bit(COVEY_HOST);
    job->may_move = false;
    scheduler_push_again(job);
}

/* The step of a popped task that was parked on its data. */
static void resume(struct job *job)
{
    /* Not every CPU worker may take it. */
    if (job->membership && job->membership->context) {
        go_on_later(job);
        return;
    }
    struct node *node = job->node;
    struct worker *worker = node->workers[job->worker];
    inbox_post(&node->resumed, &job->link);
    worker_wake_near(worker);
}

static void run(struct worker *worker, struct job *job, bool will_pop)
{
    if (job_queue(job) && queue_is_suspended(job_queue(job))) {
        scheduler_push_again(job);
        return;
    }
    job->step = resume;
    if (!access_host(job))
        return;
    struct cpu *cpu = (struct cpu *)worker;
    double seconds = task_may_run(job) ? call_kernel(cpu, job) : INFINITY;
    if (seconds == INTERRUPTED) {
        queue_note_interruption(job_queue(job));
        go_on_later(job);
        return;
    }
    worker->will_pop = will_pop;
    job_release(job);
    worker->will_pop = false;
    scheduler_note_end(job);
    job_retire_later(job, &cpu->retirees);
    if (isinf(seconds) || cpu->retirees.count >= cpu->most_retirees)
        job_retire_all(worker->node, &cpu->retirees);
    if (worker->index > 0 && backoff_count(&cpu->backoff, seconds)) {
        job_retire_all(worker->node, &cpu->retirees);
        backoff_pause(&cpu->backoff, worker->node);
    }
}

void cpu_run_one(struct worker *worker, struct job *job)
{
    job->worker = worker->index;
    this_worker = worker;
    run(worker, job, false);
    this_worker = NULL;
}

static struct job *next_task(struct worker *worker)
{
    struct fifo resumed = inbox_take(&worker->node->resumed);
    struct job *job = job_of_link(fifo_pop(&resumed));
    /* The others are for whichever workers are free first. */
    job_wake_all(resumed);
    return job ? job : scheduler_pop(worker, NULL);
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
    if (shift->wait && worker->is_drowsy)
        seat_watch(worker->node, shift->wait);
    worker_rest(worker, polls, shift->wait ? LONGEST_UNWATCHED : FOREVER);
}

void cpu_work(struct worker *worker, const struct shift *shift)
{
    struct cpu *cpu = (struct cpu *)worker;
    struct node *node = worker->node;
    this_worker = worker;
    while (!shift->is_over(shift->context)) {
        struct job *job = next_task(worker);
        if (job) {
            worker_rise(worker);
            stop_polling(worker);
            run(worker, job, true);
            move_messages(node, shift);
        } else if (cpu->retirees.count) {
            job_retire_all(node, &cpu->retirees);
        } else if (shift->ends_when_idle) {
            break;
        } else {
            idle(worker, shift);
        }
    }
    job_retire_all(node, &cpu->retirees);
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
