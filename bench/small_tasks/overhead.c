/* The overhead case: what an empty task costs, from submission to finish. */
#include "cases.h"
#include "common/arithmetic.h"
#include "common/report.h"
#include "small_tasks/link.h"
#include "small_tasks/runner.h"

enum { DEVICE_CPU, DEVICE_GPU };
enum { STENCIL_WIDTH = 64, DEFAULT_TASKS = 200000 };

static outcome run_trial(void *context, const struct trial *trial, double *seconds)
{
    return runner_trial(context, trial, runner_run, seconds);
}

static outcome check_device(const struct graph *graph, const struct machine *machine)
{
    if (!graph->is_on_gpu)
        return OUTCOME_OK;
    if (graph->pattern != PATTERN_CHAIN)
        return FAILURE(OUTCOME_USAGE, "--device gpu is for --pattern chain");
    if (!link_launch || machine->gpu_count == 0)
        return FAILURE(OUTCOME_USAGE, "--device gpu needs a GPU, and rank %d has none", job_rank());
    return OUTCOME_OK;
}

static void find_size(struct graph *graph, const struct machine *machine)
{
    graph->width = 1;
    if (graph->pattern == PATTERN_INDEPENDENT)
        graph->width = larger((size_t)machine->own.threads, 1);
    if (graph->pattern == PATTERN_STENCIL) {
        graph->width = STENCIL_WIDTH;
        graph->tasks = round_up(graph->tasks, STENCIL_WIDTH);
    }
}

static outcome compete(struct session *session, const char *baselines)
{
    struct contender on_cpus[] = {runner_contender(session, "covey", &with_covey),
                                  runner_contender(session, "openmp", &with_openmp),
                                  runner_contender(session, "starpu", &with_starpu)};
    struct contender on_gpu[] = {on_cpus[0], runner_contender(session, "launch", &with_launches)};
    bool is_on_gpu = session->graph->is_on_gpu;
    struct contest contest = {.app = session->app,
                              .contenders = is_on_gpu ? on_gpu : on_cpus,
                              .count = is_on_gpu ? COUNT_OF(on_gpu) : COUNT_OF(on_cpus),
                              .run = run_trial,
                              .context = session,
                              .unit = "us per task",
                              .amount = 1e-6 * (double)session->graph->tasks};
    outcome result = contest_select(&contest, baselines);
    return result ? result : contest_run(&contest);
}

outcome overhead_case(struct app *app, int argc, char **argv)
{
    struct graph graph = {.tasks = DEFAULT_TASKS};
    int pattern = PATTERN_INDEPENDENT;
    int device = DEVICE_CPU;
    const char *baselines = NULL;
    const struct flag flags[] = {
        {"pattern", PATTERN_NAMES, "how the tasks depend (default independent)",
         .choice = &pattern},
        {"tasks", "N", "on each rank (default 200000)", .count = &graph.tasks},
        {"device", "cpu|gpu", "where a chain's tasks run (default cpu)", .choice = &device},
        BASELINES_FLAG(&baselines),
        {0}};
    struct machine machine;
    outcome result = app_parse(app, flags, argc, argv);
    graph.pattern = (enum pattern)pattern;
    graph.is_on_gpu = device == DEVICE_GPU;
    size_t start_rss = report_peak_rss_mib();
    if (!result)
        result = machine_discover(&machine, app);
    if (!result)
        result = job_agree(check_device(&graph, &machine));
    if (result)
        return result;
    find_size(&graph, &machine);
    result = graph_create(&graph);
    if (!result)
        result =
            compete(&(struct session){.app = app, .machine = &machine, .graph = &graph}, baselines);
    graph_destroy(&graph);
    report_size(app, "cpu_workers", (size_t)machine.job_threads);
    report_size(app, "rss_growth_mib", report_peak_rss_mib() - start_rss);
    return result ? result : report_print(app);
}
