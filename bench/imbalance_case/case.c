/* The imbalance case: its flags, its size and its contenders. */
#include "cases.h"
#include "common/report.h"
#include "imbalance_case/contenders.h"
#include "imbalance_case/work.h"

enum { COVEY, NONE, IDEAL, CONTENDERS };
enum { DEVICE_CPU, DEVICE_GPU };
enum { TASKS_PER_CORE = 200, DRIFT_TASKS_PER_CORE = 40, DRIFT_ITERATIONS = 20 };

static const double TASK_SECONDS = 5e-3;
/* A GPU takes these in about that time. */
static const double GPU_STEPS = 6e5;

static outcome run_trial(void *context, const struct trial *trial, double *seconds)
{
    const int *who = trial->contender->method;
    return *who == IDEAL ? imbalance_ideal(context, seconds)
                         : imbalance_covey(context, *who == COVEY, trial->counts, seconds);
}

static outcome survey(struct imbalance *bench)
{
    outcome result = app_open(bench->app);
    if (result)
        return result;
    machine_survey(&bench->machine, bench->app->runtime);
    if (bench->is_on_gpus && (!work_on_gpu || bench->machine.gpu_count == 0))
        result =
            FAILURE(OUTCOME_USAGE, "--device gpu needs a GPU, and rank %d has none", job_rank());
    return app_close(bench->app, result);
}

static outcome find_size(struct imbalance *bench, size_t per_core)
{
    struct shape *shape = &bench->shape;
    bool drifts = shape->kind == SHAPE_DRIFT;
    if (!drifts && shape->iterations)
        return FAILURE(OUTCOME_USAGE, "--iterations is for --shape drift");
    if (!shape->iterations)
        shape->iterations = drifts ? DRIFT_ITERATIONS : 1;
    if (!per_core)
        per_core = drifts ? DRIFT_TASKS_PER_CORE : TASKS_PER_CORE;
    shape->ranks = (size_t)job_rank_count();
    shape->cores = bench->is_on_gpus ? shape->ranks : (size_t)bench->machine.job_threads;
    shape->tasks = per_core * shape->cores;
    shape->steps = bench->is_on_gpus ? GPU_STEPS : TASK_SECONDS * walk_speed();
    /* The job's blocks, and a copy of each on the rank that runs it. */
    double bytes = 2 * (double)shape_blocks(shape) * BLOCK_WORDS * sizeof(uint64_t);
    bool is_on_rank0 = shape->kind == SHAPE_ONE_RANK;
    outcome result = job_check_memory(
        bytes / (is_on_rank0 && job_rank() == 0 ? 2 : (double)shape->ranks), "this --tasks");
    if (!result)
        shape_limit_lengths(shape);
    return result;
}

static outcome compete(struct imbalance *bench, const char *baselines)
{
    static const int who[CONTENDERS] = {COVEY, NONE, IDEAL};
    struct contender lineup[CONTENDERS] = {
        {.name = "covey", .method = &who[COVEY]},
        {.name = "none", .method = &who[NONE]},
        {.name = "ideal",
         .method = &who[IDEAL],
         .missing = bench->is_on_gpus ? "it runs on CPUs only" : NULL}};
    struct contest contest = {.app = bench->app,
                              .contenders = lineup,
                              .count = CONTENDERS,
                              .run = run_trial,
                              .context = bench,
                              .unit = "seconds",
                              .amount = 1};
    outcome result = contest_select(&contest, baselines);
    return result ? result : contest_run(&contest);
}

outcome imbalance_case(struct app *app, int argc, char **argv)
{
    struct imbalance bench = {.app = app};
    int kind = SHAPE_ONE_RANK;
    int device = DEVICE_CPU;
    size_t per_core = 0;
    const char *baselines = NULL;
    const struct flag flags[] = {
        {"shape", SHAPE_NAMES, "how the tasks are spread (default one-rank)", .choice = &kind},
        {"tasks", "N", "for each core (default 200), or with drift in each iteration (default 40)",
         .count = &per_core},
        {"iterations", "N", "of drift (default 20)", .count = &bench.shape.iterations},
        {"device", "cpu|gpu", "where the tasks run (default cpu)", .choice = &device},
        BASELINES_FLAG(&baselines),
        {0}};
    outcome result = app_parse(app, flags, argc, argv);
    bench.shape.kind = (enum shape_kind)kind;
    bench.is_on_gpus = device == DEVICE_GPU;
    if (!result)
        result = survey(&bench);
    if (!result)
        result = find_size(&bench, per_core);
    if (!result)
        result = compete(&bench, baselines);
    report_size(app, "iterations", bench.shape.iterations);
    report_size(app, "cpu_workers", (size_t)bench.machine.job_threads);
    return result ? result : report_print(app);
}
