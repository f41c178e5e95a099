/* The metg case: the shortest task with which a stencil of one column for each core still spends
 * half its time in tasks. */
#include "cases.h"
#include "common/arithmetic.h"
#include "common/measure.h"
#include "common/report.h"
#include "small_tasks/runner.h"

#include <math.h>
#include <stdlib.h>

enum { RUNS_PER_LENGTH = 3 };

static const double SHORTEST_TASK = 0x1p-6 * 1e-6; /* In seconds. */

struct metg {
    struct session session; /* First, so that a measure can find the rest. */
    size_t longest;         /* In µs. The search gives up at this task, and reports it. */
};

/* What a step of the stencil takes beyond its task. It is 50% efficient where the two are equal. */
struct sample {
    double task;
    double lost;
};

static outcome take_sample(struct session *session, const struct trial *trial,
                           struct sample *sample)
{
    struct graph *graph = session->graph;
    double lost[RUNS_PER_LENGTH];
    for (size_t i = 0; i < RUNS_PER_LENGTH; i++) {
        /* Every time, as the speed of a core drifts. */
        double speed = walk_speed();
        graph->length = (uint64_t)ceil(sample->task * speed);
        double seconds = 0;
        outcome result = runner_run(session, trial, &seconds);
        if (result)
            return result;
        lost[i] = seconds / (double)graph_steps(graph) - (double)graph->length / speed;
    }
    sample->lost = median(lost, RUNS_PER_LENGTH);
    return OUTCOME_OK;
}

static double crossing(struct sample below, struct sample above)
{
    double shortfall = below.lost - below.task;
    double surplus = above.task - above.lost;
    return below.task + (above.task - below.task) * shortfall / (shortfall + surplus);
}

/* Lengths double until one is efficient, and skip those far below what a step has just lost. */
static outcome search(struct session *session, const struct trial *trial, double *seconds)
{
    const double leap = 8;
    double longest = 1e-6 * (double)((struct metg *)session)->longest;
    struct sample below = {0};
    struct sample sample = {.task = SHORTEST_TASK};
    for (;;) {
        outcome result = take_sample(session, trial, &sample);
        if (result)
            return result;
        if (sample.lost <= sample.task || sample.task >= longest)
            break;
        below = sample;
        sample.task = fmin(fmax(2 * sample.task, sample.lost / leap), longest);
    }
    bool is_bracketed = below.task > 0 && sample.lost <= sample.task;
    *seconds = is_bracketed ? crossing(below, sample) : sample.task;
    return OUTCOME_OK;
}

static outcome run_trial(void *context, const struct trial *trial, double *seconds)
{
    return runner_trial(context, trial, search, seconds);
}

static outcome compete(struct session *session, const char *baselines)
{
    struct contender lineup[] = {runner_contender(session, "covey", &with_covey),
                                 runner_contender(session, "mpi", &with_mpi),
                                 runner_contender(session, "starpu", &with_starpu),
                                 runner_contender(session, "openmp", &with_openmp)};
    if (session->graph->is_shared)
        lineup[3].missing = "it runs on one rank only";
    struct contest contest = {.app = session->app,
                              .contenders = lineup,
                              .count = COUNT_OF(lineup),
                              .run = run_trial,
                              .context = session,
                              .unit = "us",
                              .amount = 1e-6};
    outcome result = contest_select(&contest, baselines);
    return result ? result : contest_run(&contest);
}

/* `owner` has a place for each thread of the job. */
static void deal_columns(const struct machine *machine, int *owner)
{
    int end = 0;
    MPI_Scan(&machine->own.threads, &end, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int column = end - machine->own.threads; column < end; column++)
        owner[column] = job_rank();
    MPI_Allreduce(MPI_IN_PLACE, owner, machine->job_threads, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static outcome run_case(struct session *session, size_t steps, const char *baselines)
{
    const struct machine *machine = session->machine;
    size_t width = (size_t)machine->job_threads;
    int *owner = calloc(width, sizeof *owner);
    struct graph graph = {.pattern = PATTERN_STENCIL,
                          .tasks = steps * width,
                          .width = width,
                          .is_shared = job_rank_count() > 1,
                          .owner = owner};
    outcome result = job_agree(owner ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result) {
        deal_columns(machine, owner);
        result = graph_create(&graph);
    }
    session->graph = &graph;
    if (!result)
        result = compete(session, baselines);
    session->graph = NULL;
    graph_destroy(&graph);
    free(owner);
    report_size(session->app, "cpu_workers", width);
    return result;
}

outcome metg_case(struct app *app, int argc, char **argv)
{
    struct machine machine;
    struct metg metg = {{.app = app, .machine = &machine}, .longest = 2000};
    size_t steps = 1000;
    const char *baselines = NULL;
    const struct flag flags[] = {{"steps", "N", "of the stencil (default 1000)", .count = &steps},
                                 {"longest", "US",
                                  "the task at which the search gives up (default 2000)",
                                  .count = &metg.longest},
                                 BASELINES_FLAG(&baselines),
                                 {0}};
    outcome result = app_parse(app, flags, argc, argv);
    if (!result)
        result = machine_discover(&machine, app);
    if (!result)
        result = run_case(&metg.session, steps, baselines);
    return result ? result : report_print(app);
}
