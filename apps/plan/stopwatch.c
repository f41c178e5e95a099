/* Each method has searches of its own, since it may shape the frontiers that follow. The first from
 * each source warms up and counts the findings, which would disturb a timed one. */
#include "plan/stopwatch.h"
#include "common/arithmetic.h"
#include "common/measure.h"
#include "common/progress.h"

#include <math.h>
#include <stdlib.h>

/* One group of one search. */
struct lap {
    double rounds;
    double join;
    double figures[MOST_SEGMENTS]; /* The steps' times if it is timed, and else their findings. */
};

struct stopwatch {
    const struct trial *trial;
    struct timings *timings;
    enum method method;
    uint32_t source;
    bool is_timed;
    struct lap laps[GROUPS];
    struct lap fastest[GROUPS];

    /* Of the round in progress, if there is one. */
    struct lap *lap;
    size_t round;
    double last_step_end;
};

static double now(void)
{
    return 1e6 * MPI_Wtime();
}

static covey_status wait_for(covey_handle *handle, covey_memory memory)
{
    covey_hold *hold = NULL;
    covey_status status = covey_acquire(handle, &COVEY_ACCESS(.memory = memory), &hold);
    return status ? status : covey_release(hold);
}

covey_status stopwatch_time_task(covey_runtime *runtime, const covey_task *task, double *time)
{
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < task->use_count && !status; i++)
        if (task->uses[i].mode != COVEY_MODE_WRITE)
            status = wait_for(task->uses[i].handle, task->gpu);
    double start = now();
    if (!status)
        status = covey_submit(runtime, task);
    if (!status)
        status = wait_for(task->uses[0].handle, task->gpu);
    *time = now() - start;
    return status;
}

static void end_round(struct stopwatch *watch)
{
    if (watch->lap) {
        watch->lap->rounds++;
        watch->lap->join += now() - watch->last_step_end;
    }
    watch->lap = NULL;
}

static covey_status begin_round(struct stopwatch *watch, enum step_kind kind,
                                const covey_task *task)
{
    const struct search *search = watch->trial->search;
    covey_status status =
        kind == STEP_START ? COVEY_OK : wait_for(task->uses[USE_FRONTIER].handle, task->gpu);
    end_round(watch);
    size_t size = 0;
    for (uint64_t arcs = search->frontier.arcs; kind != STEP_START && arcs > 0; arcs /= 8)
        size++;
    watch->lap = &watch->laps[(size_t)kind * SIZES + smaller(size, SIZES - 1)];
    watch->round = search->rounds;
    return status;
}

covey_status stopwatch_add_bytes(covey_handle *handle, double *bytes)
{
    covey_hold *hold = NULL;
    covey_status status = covey_acquire(handle, NULL, &hold);
    if (status)
        return status;
    const covey_data *data = covey_hold_data(hold);
    *bytes += (double)((data->used ? *data->used : data->rows) * data->element_size);
    return covey_release(hold);
}

static covey_status run_step(void *context, size_t segment, enum step_kind kind, covey_task *task)
{
    struct stopwatch *watch = context;
    const struct search *search = watch->trial->search;
    if (search->segments[segment].assignment.rank != search->exchange.rank)
        return covey_submit(search->runtime, task);
    covey_status status = COVEY_OK;
    if (!watch->lap || watch->round != search->rounds)
        status = begin_round(watch, kind, task);
    double time = 0;
    if (!status)
        status = stopwatch_time_task(search->runtime, task, &time);
    if (watch->is_timed)
        watch->lap->figures[segment] += time;
    else if (!status)
        status = stopwatch_add_bytes(task->uses[USE_FOUND].handle, &watch->lap->figures[segment]);
    watch->last_step_end = now();
    return status;
}

static outcome submit_search(void *context)
{
    struct stopwatch *watch = context;
    outcome result = search_run(watch->trial->search, watch->source);
    end_round(watch);
    return result;
}

static outcome run_search(struct stopwatch *watch, bool is_timed, double *seconds)
{
    struct workload workload = {
        .submit = submit_search, .context = watch, .wait = COVEY_WAIT_COMPLETION};
    watch->is_timed = is_timed;
    memset(watch->laps, 0, sizeof watch->laps);
    return measure_uncounted(watch->trial->app, &workload, seconds);
}

/* Into the means over the sources. What is not a step's time is a mean over the methods too. */
static void add_laps(const struct stopwatch *watch, const struct lap *laps, bool is_timed)
{
    double sources = (double)watch->trial->sources.count;
    double searches = sources * (watch->timings->device.memory ? GPU_METHODS : 1);
    for (size_t i = 0; i < GROUPS; i++) {
        struct group *group = &watch->timings->groups[i];
        double *row = is_timed ? group->steps[watch->method] : group->found_bytes;
        for (size_t segment = 0; segment < watch->trial->search->order.segment_count; segment++)
            row[segment] += laps[i].figures[segment] / (is_timed ? sources : searches);
        group->rounds += is_timed ? laps[i].rounds / searches : 0;
        group->join += is_timed ? laps[i].join / searches : 0;
    }
}

static outcome time_source(struct stopwatch *watch)
{
    double seconds = 0;
    double least = INFINITY;
    outcome result = run_search(watch, false, &seconds);
    add_laps(watch, watch->laps, false);
    for (size_t run = 0; run < watch->trial->app->repeat && !result; run++) {
        result = run_search(watch, true, &seconds);
        if (seconds < least)
            memcpy(watch->fastest, watch->laps, sizeof watch->laps);
        least = fmin(least, seconds);
    }
    add_laps(watch, watch->fastest, true);
    return result;
}

static outcome time_method(struct stopwatch *watch, enum method method)
{
    const struct trial *trial = watch->trial;
    watch->method = method;
    for (size_t i = 0; i < trial->search->order.segment_count; i++)
        for (enum step_kind kind = 0; kind < STEP_KINDS; kind++)
            trial->search->segments[i].assignment.methods[kind] = method;
    outcome result = OUTCOME_OK;
    for (size_t i = 0; i < trial->sources.count && !result; i++) {
        progress_show("profiling %s, source %zu of %zu", method_name(method), i + 1,
                      trial->sources.count);
        watch->source = trial->sources.vertices[i];
        result = time_source(watch);
    }
    return result;
}

static void combine(double *values, size_t count, MPI_Op operation)
{
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, operation, MPI_COMM_WORLD);
}

/* Between its rounds a rank also waits for slower ones. The slowest has their findings already, so
 * the shortest wait is the join's alone. */
static void combine_group(struct group *group, size_t segments)
{
    double join = group->rounds > 0 ? group->join : INFINITY;
    combine(&group->rounds, 1, MPI_MAX);
    if (group->rounds == 0)
        return;
    combine(&join, 1, MPI_MIN);
    group->join = join;
    combine(group->found_bytes, segments, MPI_SUM);
    for (enum method method = METHOD_CPU; method < METHODS; method++)
        combine(group->steps[method], segments, MPI_SUM);
}

outcome stopwatch_time_steps(const struct trial *trial, struct timings *timings)
{
    struct search *search = trial->search;
    struct stopwatch *watch = calloc(1, sizeof *watch);
    outcome result = job_agree(watch ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result) {
        watch->trial = trial;
        watch->timings = timings;
        search->submit = run_step;
        search->submit_context = watch;
    }
    for (enum method method = METHOD_CPU; method < METHODS && !result; method++)
        if (device_has_method(&timings->device, STEP_PUSH, method))
            result = time_method(watch, method);
    search->submit = NULL;
    free(watch);
    for (size_t i = 0; i < GROUPS && !result; i++)
        combine_group(&timings->groups[i], search->order.segment_count);
    return result;
}
