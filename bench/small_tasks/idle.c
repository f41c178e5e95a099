/* The idle case: the processor time that an open runtime takes once its tasks are done. */
#include "cases.h"
#include "common/arithmetic.h"
#include "common/report.h"
#include "small_tasks/runner.h"

#include <errno.h>
#include <time.h>

struct idle {
    struct session session; /* First, so that a measure can find the rest. */
    size_t milliseconds;
};

static double processor_seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Tasks come first, so that the workers have been awake and their going to sleep is counted. */
static outcome measure_sleep(struct session *session, const struct trial *trial, double *seconds)
{
    size_t milliseconds = ((struct idle *)session)->milliseconds;
    outcome result = runner_run(session, trial, seconds);
    if (result)
        return result;
    struct timespec left = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
    double before = processor_seconds();
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
    *seconds = processor_seconds() - before;
    MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return OUTCOME_OK;
}

static outcome run_trial(void *context, const struct trial *trial, double *seconds)
{
    return runner_trial(context, trial, measure_sleep, seconds);
}

static outcome compete(struct idle *idle, const char *baselines)
{
    struct session *session = &idle->session;
    struct contender lineup[] = {runner_contender(session, "covey", &with_covey),
                                 runner_contender(session, "openmp", &with_openmp),
                                 runner_contender(session, "starpu", &with_starpu)};
    /* Fewer workers would always win, so nobody is tuned. */
    for (size_t i = 0; i < COUNT_OF(lineup); i++)
        lineup[i].blocks[1] = 0;
    struct contest contest = {.app = session->app,
                              .contenders = lineup,
                              .count = COUNT_OF(lineup),
                              .run = run_trial,
                              .context = session,
                              .unit = "% of a core",
                              .amount = 1e-3 * (double)idle->milliseconds / 100};
    outcome result = contest_select(&contest, baselines);
    return result ? result : contest_run(&contest);
}

outcome idle_case(struct app *app, int argc, char **argv)
{
    struct machine machine;
    struct graph graph = {.pattern = PATTERN_STENCIL, .width = 64, .tasks = 1024};
    struct idle idle = {{.app = app, .machine = &machine, .graph = &graph}, .milliseconds = 1000};
    const char *baselines = NULL;
    const struct flag flags[] = {{"milliseconds", "N", "how long the program sleeps (default 1000)",
                                  .count = &idle.milliseconds},
                                 BASELINES_FLAG(&baselines),
                                 {0}};
    outcome result = app_parse(app, flags, argc, argv);
    if (!result)
        result = machine_discover(&machine, app);
    if (!result)
        result = graph_create(&graph);
    if (!result)
        result = compete(&idle, baselines);
    graph_destroy(&graph);
    return result ? result : report_print(app);
}
