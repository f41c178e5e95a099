/* The tracing case: how much longer a stencil takes with a trace than without. */
#include "cases.h"
#include "common/arithmetic.h"
#include "common/report.h"
#include "small_tasks/runner.h"

enum { STENCIL_WIDTH = 64, DEFAULT_TASKS = 20000, DEFAULT_MICROSECONDS = 100 };
enum { TRACED, UNTRACED };

struct bench {
    struct session session; /* First, so that run_stencil finds the rest. */
    struct contender lineup[2];
    uint64_t length;
};

static outcome run_stencil(struct session *session, const struct trial *trial, double *seconds)
{
    session->graph->length = ((const struct bench *)session)->length;
    return runner_run(session, trial, seconds);
}

static outcome run_trial(void *context, const struct trial *trial, double *seconds)
{
    struct bench *bench = context;
    struct app *app = bench->session.app;
    bool is_traced = trial->contender == &bench->lineup[TRACED];
    const char *traced = app->trace ? app->trace_setting : "trace.file=/dev/null";
    app->settings.items[app->settings.count - 1] = is_traced ? traced : "trace.file=";
    return runner_trial(&bench->session, trial, run_stencil, seconds);
}

static outcome compete(struct bench *bench, size_t workers)
{
    struct session *session = &bench->session;
    bench->lineup[TRACED] = runner_contender(session, "covey", &with_covey);
    bench->lineup[UNTRACED] = runner_contender(session, "untraced", &with_covey);
    struct contest contest = {.app = session->app,
                              .contenders = bench->lineup,
                              .count = COUNT_OF(bench->lineup),
                              .run = run_trial,
                              .context = bench,
                              .unit = "us per task",
                              .amount = 1e-6 * (double)session->graph->tasks / (double)workers};
    /* Either file turns tracing on. Each trial replaces the last setting. */
    outcome result = text_list_append(&session->app->settings, "trace.graph=");
    if (!result)
        result = text_list_append(&session->app->settings, "trace.file=");
    result = job_agree(result);
    if (!result)
        result = contest_select(&contest, NULL);
    return result ? result : contest_run(&contest);
}

outcome tracing_case(struct app *app, int argc, char **argv)
{
    struct graph graph = {
        .pattern = PATTERN_STENCIL, .tasks = DEFAULT_TASKS, .width = STENCIL_WIDTH};
    size_t microseconds = DEFAULT_MICROSECONDS;
    const struct flag flags[] = {
        {"tasks", "N", "on each rank (default 20000)", .count = &graph.tasks},
        {"microseconds", "N", "the length of a task (default 100)", .count = &microseconds},
        {0}};
    struct machine machine;
    outcome result = app_parse(app, flags, argc, argv);
    if (!result)
        result = machine_discover(&machine, app);
    if (result)
        return result;
    graph.tasks = round_up(graph.tasks, STENCIL_WIDTH);
    struct bench bench = {.session = {.app = app, .machine = &machine, .graph = &graph},
                          .length = (uint64_t)(1e-6 * (double)microseconds * walk_speed())};
    result = graph_create(&graph);
    if (!result)
        result = compete(&bench, larger((size_t)machine.own.threads, 1));
    graph_destroy(&graph);
    report_size(app, "cpu_workers", (size_t)machine.job_threads);
    return result ? result : report_print(app);
}
