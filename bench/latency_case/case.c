/* The latency case: a count that bounces between ranks 0 and 1. */
#include "cases.h"
#include "common/measure.h"
#include "common/report.h"
#include "contest.h"
#include "latency_case/count.h"

#include <stdlib.h>

struct latency {
    struct app *app;
    size_t hops;
    size_t bytes;
    bool is_on_gpus;
    covey_kernel *kernel;
    covey_handle *counts[2]; /* Of each rank. */
    uint64_t *count;         /* This rank's value, of which only the first word counts. */
};

static int count_on(const covey_call *call)
{
    *(uint64_t *)call->data[1].ptr = *(const uint64_t *)call->data[0].ptr + 1;
    return 0;
}

static outcome create(struct latency *bench)
{
    covey_runtime *runtime = bench->app->runtime;
    covey_status status = covey_kernel_create(
        runtime,
        &COVEY_KERNEL(.name = "count", .cpu = bench->is_on_gpus ? NULL : count_on,
                      .cuda = bench->is_on_gpus ? count_on_gpu : NULL, .is_movable = true),
        &bench->kernel);
    for (int rank = 0; rank < 2 && !status; rank++)
        status = covey_handle_create(runtime,
                                     &COVEY_HANDLE(.rows = bench->bytes, .element_size = 1,
                                                   .is_shared = true, .key = (uint64_t)rank,
                                                   .owner = rank,
                                                   .ptr = rank == job_rank() ? bench->count : NULL),
                                     &bench->counts[rank]);
    return covey_outcome(status);
}

static void reset(void *context)
{
    *((struct latency *)context)->count = 0;
}

static outcome submit(void *context)
{
    const struct latency *bench = context;
    covey_status status = COVEY_OK;
    for (size_t hop = 0; hop < bench->hops && !status; hop++)
        status = covey_submit(
            bench->app->runtime,
            &COVEY_TASK(bench->kernel, COVEY_USES(COVEY_READ(bench->counts[hop % 2]),
                                                  COVEY_WRITE(bench->counts[1 - hop % 2]))));
    return covey_outcome(status);
}

static outcome with_covey(struct latency *bench, bool counts, double *seconds)
{
    struct app *app = bench->app;
    struct workload workload = {.reset = reset, .submit = submit, .context = bench};
    outcome result = app_open(app);
    if (!result)
        result = job_agree(create(bench));
    if (!result && counts && !app->cold)
        result = measure_uncounted(app, &workload, seconds);
    if (!result)
        result = (counts ? measure_once : measure_uncounted)(app, &workload, seconds);
    return app_close(app, result);
}

static void with_mpi(struct latency *bench, double *seconds)
{
    size_t rank = (size_t)job_rank();
    reset(bench);
    double start = job_clock_start();
    for (size_t hop = 0; hop < bench->hops && rank < 2; hop++) {
        if (hop % 2 == rank) {
            MPI_Send(bench->count, (int)bench->bytes, MPI_BYTE, 1 - (int)rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(bench->count, (int)bench->bytes, MPI_BYTE, 1 - (int)rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
            ++*bench->count;
        }
    }
    *seconds = job_clock_stop(start);
}

static outcome check(const struct latency *bench, const char *name)
{
    if ((size_t)job_rank() != bench->hops % 2 || *bench->count == bench->hops)
        return OUTCOME_OK;
    return FAILURE(OUTCOME_FAILED, "%s counted %llu hops of %zu", name,
                   (unsigned long long)*bench->count, bench->hops);
}

static outcome run_trial(void *context, const struct trial *trial, double *seconds)
{
    struct latency *bench = context;
    outcome result = OUTCOME_OK;
    if (trial->contender->method)
        result = with_covey(bench, trial->counts, seconds);
    else
        with_mpi(bench, seconds);
    if (!result && !bench->app->no_verify && job_agree(check(bench, trial->contender->name)))
        bench->app->wrong = true;
    return result;
}

static outcome prepare(struct latency *bench)
{
    if (job_rank_count() < 2)
        return FAILURE(OUTCOME_USAGE, "latency needs two ranks: run it under mpirun -np 2");
    if (bench->bytes < sizeof *bench->count)
        return FAILURE(OUTCOME_USAGE, "--bytes must be at least %zu", sizeof *bench->count);
    if (bench->is_on_gpus && !count_on_gpu)
        return FAILURE(OUTCOME_USAGE, "--device gpu needs a build with CUDA");
    bench->count = calloc(1, bench->bytes);
    return bench->count ? OUTCOME_OK
                        : FAILURE(OUTCOME_FAILED, "no memory for %zu bytes", bench->bytes);
}

outcome latency_case(struct app *app, int argc, char **argv)
{
    struct latency bench = {.app = app, .hops = 100000, .bytes = sizeof *bench.count};
    int device = 0;
    const char *baselines = NULL;
    const struct flag flags[] = {
        {"hops", "N", "how often the value crosses (default 100000)", .count = &bench.hops},
        {"bytes", "N", "the value's size (default 8)", .count = &bench.bytes},
        {"device", "cpu|gpu", "where the tasks run (default cpu)", .choice = &device},
        BASELINES_FLAG(&baselines),
        {0}};
    outcome result = app_parse(app, flags, argc, argv);
    bench.is_on_gpus = device == 1;
    if (!result)
        result = job_agree(prepare(&bench));
    struct contender lineup[] = {{.name = "covey", .method = &bench}, {.name = "mpi"}};
    struct contest contest = {.app = app,
                              .contenders = lineup,
                              .count = 2,
                              .run = run_trial,
                              .context = &bench,
                              .unit = "us per hop",
                              .amount = 1e-6 * (double)bench.hops};
    if (!result)
        result = contest_select(&contest, baselines);
    if (!result)
        result = contest_run(&contest);
    free(bench.count);
    return result ? result : report_print(app);
}
