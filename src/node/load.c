/* Queued tasks count in sums, and a CPU's running task by the time at which it should end. */
#include "node/load.h"
#include "node/job.h"
#include "node/model.h"
#include "node/sharing/membership.h"

#include <math.h>

/* In seconds. Counting a shorter task would cost a noticeable part of it. */
static const double SHORTEST_COUNTED = 5e-6;
/* Sums of nanoseconds must not overflow. */
static const double LONGEST_COUNTED = 1e5;

struct forecast load_forecast(const struct job *job)
{
    struct forecast best = {UNKNOWN_SECONDS, COVEY_KIND_CPU};
    if (job->memories & memory_bit(COVEY_HOST))
        best.seconds = model_predict(job->model, COVEY_KIND_CPU, job->work);
    if (job->memories == memory_bit(COVEY_HOST))
        return best;
    double on_gpu = model_predict(job->model, COVEY_KIND_GPU, job->work);
    bool is_better = best.seconds < 0 || (on_gpu >= 0 && on_gpu < best.seconds);
    return is_better ? (struct forecast){on_gpu, COVEY_KIND_GPU} : best;
}

static void count(const struct job *job, int all, int movable)
{
    struct load *load = job_queue(job) ? &job_queue(job)->load : &job->node->load;
    struct charge charge = job->charge;
    int64_t amount = charge.kind == COVEY_KIND_ANY ? 1 : (int64_t)(1e9 * charge.seconds);
    if (all)
        atomic_fetch_add_explicit(&load->all[charge.kind], all * amount, memory_order_relaxed);
    if (charge.is_movable)
        atomic_fetch_add_explicit(&load->movable[charge.kind], movable * amount,
                                  memory_order_relaxed);
}

void load_add(struct job *job)
{
    if (job->charge.seconds != 0)
        return;
    struct load *load = &job->node->load;
    struct forecast forecast = load_forecast(job);
    if (forecast.seconds < 0) {
        job->charge = (struct charge){-1, COVEY_KIND_ANY, job->may_move};
        atomic_store(&load->stranger, job->model);
    } else if (forecast.seconds >= SHORTEST_COUNTED) {
        job->charge =
            (struct charge){(float)fmin(forecast.seconds, LONGEST_COUNTED), (uint8_t)forecast.kind,
                            job->may_move && forecast.seconds >= SHORTEST_MOVABLE};
    } else {
        return;
    }
    count(job, 1, 1);
}

void load_remove(struct job *job)
{
    if (job->charge.seconds == 0)
        return;
    count(job, -1, -1);
    job->charge = (struct charge){0};
}

void load_start(struct job *job, covey_kind kind)
{
    if (kind == COVEY_KIND_CPU) {
        load_remove(job);
        return;
    }
    count(job, 0, -1);
    job->charge.is_movable = false;
}

void load_record_time(const struct job *job, covey_kind kind, int implementation, double seconds)
{
    bool concerns_others = job->may_move || job->is_guest;
    double before = concerns_others ? model_predict(job->model, kind, job->work) : 0;
    bool has_refuted = model_record(job->model, kind, implementation, job->work, seconds);
    if (!concerns_others)
        return;
    double after = model_predict(job->model, kind, job->work);
    double longer = fmax(before, after);
    if (has_refuted || (longer >= SHORTEST_MOVABLE && longer > 2 * fmin(before, after)))
        atomic_store(&job->node->load.is_outdated, true);
}

/* Negative once its task is overdue. */
static double time_left(const struct worker *worker, double now)
{
    double end = atomic_load_explicit(&worker->busy_until, memory_order_relaxed);
    return end == 0 ? 0 : end - now;
}

double load_guess(const struct node *node, double now)
{
    double overrun = 0;
    for (int i = 0; i < node->cpu_count; i++)
        overrun = fmax(overrun, -time_left(node->workers[i], now));
    return overrun;
}

/* The tasks that were counted before their model had a sample. */
static struct forecast forecast_strangers(const struct node *node, double now)
{
    const struct model *model = atomic_load(&node->load.stranger);
    for (covey_kind kind = node->gpu_count ? COVEY_KIND_GPU : COVEY_KIND_CPU; model && kind;
         kind--) {
        double seconds = model_predict(model, kind, model->work);
        if (seconds >= 0)
            return (struct forecast){seconds, kind};
    }
    return (struct forecast){load_guess(node, now), COVEY_KIND_CPU};
}

static void add_up(const struct load *load, double all[3], double movable[3])
{
    for (covey_kind kind = COVEY_KIND_ANY; kind <= COVEY_KIND_GPU; kind++) {
        double unit = kind == COVEY_KIND_ANY ? 1 : 1e-9;
        all[kind] += unit * (double)atomic_load(&load->all[kind]);
        movable[kind] += unit * (double)atomic_load(&load->movable[kind]);
    }
}

covey_load load_read(const struct node *node, double now)
{
    double all[3] = {0};
    double movable[3] = {0};
    add_up(&node->load, all, movable);
    for (int slot = 0; slot < atomic_load(&node->queues.slot_count); slot++)
        if (!queue_is_suspended(&node->queues.slots[slot]))
            add_up(&node->queues.slots[slot].load, all, movable);
    struct forecast each = forecast_strangers(node, now);
    all[each.kind] += each.seconds * all[COVEY_KIND_ANY];
    if (each.seconds >= SHORTEST_MOVABLE)
        movable[each.kind] += each.seconds * movable[COVEY_KIND_ANY];
    /* A task that is overdue is likely to need as long again. */
    for (int i = 0; i < node->cpu_count; i++)
        all[COVEY_KIND_CPU] += fabs(time_left(node->workers[i], now));
    double cpus = node->cpu_count;
    double gpus = node->gpu_count ? node->gpu_count : 1;
    return (covey_load){.rank = node->config.rank,
                        .seconds = fmax(all[COVEY_KIND_CPU] / cpus, all[COVEY_KIND_GPU] / gpus),
                        .movable =
                            fmax(movable[COVEY_KIND_CPU] / cpus, movable[COVEY_KIND_GPU] / gpus)};
}
