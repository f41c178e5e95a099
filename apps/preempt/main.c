/* covey-preempt: periodic foreground jobs beside a background that never runs out of work. */
#include "common/blas.h"
#include "common/measure.h"
#include "common/progress.h"
#include "common/report.h"
#include "preempt/summary.h"

#include <stdlib.h>
#include <string.h>

#define SCHEDULERS "application|priority|shares|deadline"

enum { GPU_TILE = 2048, CPU_TILE = 160, LARGEST_TILE = 16384, JOB_TASKS = 20, UNCHOSEN = -1 };

static const double LONG_KERNEL = 40e-3; /* Seconds. */

struct request {
    int level;
    int scheduler;
    int is_long;
    size_t jobs;
    size_t period;
    size_t tile;
};

/* A scheduler that a setting names counts, though the default's name asks for nothing. */
static covey_queue_scheduler choose_schedule(const struct app *app, int flag)
{
    const char *name = "";
    covey_setting(app->runtime, "queues.scheduler", &name);
    int set = word_position(SCHEDULERS, '|', name, strlen(name));
    return (covey_queue_scheduler)(flag != UNCHOSEN ? flag
                                   : set > 0        ? set
                                                    : COVEY_SCHEDULER_PRIORITY);
}

static outcome open_work(struct experiment *experiment, const struct workshop *workshop,
                         bool is_long)
{
    bool has_gpu = workshop->kind == COVEY_KIND_GPU;
    size_t cores = (size_t)covey_worker_count(workshop->runtime, COVEY_KIND_CPU);
    experiment->foreground =
        (struct work){.workshop = workshop, .chains = has_gpu ? 1 : cores, .depth = JOB_TASKS};
    experiment->background = (struct work){.workshop = workshop,
                                           .is_long = is_long,
                                           .chains = !has_gpu  ? cores
                                                     : is_long ? 2
                                                               : 4,
                                           .depth = is_long ? 1 : JOB_TASKS};
    experiment->rival = experiment->background;
    outcome result = work_open(&experiment->foreground);
    if (!result)
        result = work_open(&experiment->background);
    if (!result && is_long)
        result = work_calibrate(&experiment->background, LONG_KERNEL);
    if (!result)
        result = work_open(&experiment->rival);
    experiment->rival.mixing = experiment->background.mixing;
    return result;
}

static outcome run_phases(struct experiment *experiment, struct findings findings[PHASES],
                          double *seconds)
{
    struct app *app = experiment->app;
    outcome result = OUTCOME_OK;
    for (size_t round = 0; !result && round < app->repeat; round++) {
        double start = job_clock_start();
        for (enum phase phase = 0; !result && phase < PHASES; phase++) {
            progress_show("run %zu of %zu: %s", round + 1, app->repeat, phase_name(phase));
            if (phase_applies(experiment, phase))
                result = job_agree(phase_run(experiment, phase, &findings[phase]));
        }
        seconds[round] = job_clock_stop(start);
    }
    return result;
}

static outcome measure_all(struct experiment *experiment)
{
    struct app *app = experiment->app;
    size_t most = experiment->jobs * app->repeat;
    outcome result = job_check_memory(2.0 * PHASES * sizeof(double) * (double)most,
                                      "these --jobs with this --repeat");
    double *room = result ? NULL : calloc(most * 2 * PHASES + app->repeat, sizeof *room);
    if (!result)
        result = job_agree(room ? OUTCOME_OK : OUT_OF_MEMORY());
    if (result) {
        free(room);
        return result;
    }
    struct findings findings[PHASES];
    for (size_t i = 0; i < PHASES; i++)
        findings[i] =
            (struct findings){.latencies = room + 2 * i * most, .stops = room + (2 * i + 1) * most};
    double *seconds = room + most * 2 * PHASES;
    covey_stats before = COVEY_STATS();
    covey_stats after = COVEY_STATS();
    covey_stats_query(app->runtime, &before);
    result = run_phases(experiment, findings, seconds);
    covey_stats_query(app->runtime, &after);
    if (!result) {
        app->seconds = median(seconds, app->repeat);
        report_count(app, &before, &after);
        summarise(experiment, findings);
    }
    free(room);
    return result;
}

static bool is_right(const struct experiment *experiment)
{
    outcome result = work_verify(&experiment->foreground, "foreground");
    if (!result)
        result = work_verify(&experiment->background, "background");
    if (!result)
        result = work_verify(&experiment->rival, "second background");
    return job_agree(result) == OUTCOME_OK;
}

static outcome check(const struct app *app, const struct request *request)
{
    int most = covey_queue_max_level(app->runtime);
    if (request->level > most)
        return FAILURE(OUTCOME_USAGE,
                       "--level %d is more than the GPU of rank %d gives, which is %d",
                       request->level, job_rank(), most);
    if (request->tile > LARGEST_TILE)
        return FAILURE(OUTCOME_USAGE, "--tile must be at most %d", LARGEST_TILE);
    return OUTCOME_OK;
}

static outcome run(struct app *app, const struct request *request)
{
    static const char *const schedulers[] = {"application", "priority", "shares", "deadline"};
    struct experiment experiment = {.app = app,
                                    .level = request->level,
                                    .schedule = choose_schedule(app, request->scheduler),
                                    .jobs = request->jobs,
                                    .period = 1e-3 * (double)request->period};
    bool has_gpu = covey_worker_count(app->runtime, COVEY_KIND_GPU) > 0;
    bool is_long = request->is_long == UNCHOSEN ? request->level == 3 : request->is_long;
    size_t tile = request->tile ? request->tile : has_gpu ? GPU_TILE : CPU_TILE;
    report_text(app, "device", has_gpu ? "gpu" : "cpu");
    report_size(app, "level", (size_t)request->level);
    report_text(app, "scheduler", request->level ? schedulers[experiment.schedule] : "none");
    report_text(app, "background", is_long ? "long" : "gemm");
    report_size(app, "tile", tile);
    struct workshop workshop;
    outcome result = job_agree(workshop_open(&workshop, app->runtime, tile));
    if (!result)
        result = job_agree(open_work(&experiment, &workshop, is_long));
    if (!result)
        result = measure_all(&experiment);
    progress_show("verifying");
    app->wrong = !result && !app->no_verify && !is_right(&experiment);
    work_close(&experiment.foreground);
    work_close(&experiment.background);
    work_close(&experiment.rival);
    return result ? result : report_print(app);
}

int main(int argc, char **argv)
{
    struct app app = {.name = "covey-preempt",
                      .summary = "Times periodic jobs beside a saturating background, under each "
                                 "way of sharing a GPU or, without one, the cores.",
                      .repeat = 1};
    struct request request = {2, UNCHOSEN, UNCHOSEN, 100, 20, 0};
    const struct flag flags[] = {
        {"level", "0|1|2|3", "how the background is suspended; 0 is never (default 2)",
         .choice = &request.level},
        {"scheduler", SCHEDULERS, "who suspends it (default priority)",
         .choice = &request.scheduler},
        {"background", "gemm|long", "tile products, or kernels of 40 ms (default at level 3)",
         .choice = &request.is_long},
        {"jobs", "N", "periods in each phase of a run (default 100)", .count = &request.jobs},
        {"period", "MS", "milliseconds from one job to the next (default 20)",
         .count = &request.period},
        {"tile", "N", "of the products, 20 of which are a job (default 2048; on CPUs 160)",
         .count = &request.tile},
        {0}};
    blas_make_serial();
    app_start(&app, &argc, &argv);
    outcome result = app_parse(&app, flags, argc, argv);
    /* Each rank is an experiment of its own. */
    if (!result)
        result = job_agree(text_list_append(&app.settings, "cluster.balancer=none"));
    if (!result)
        result = app_open(&app);
    if (!result)
        result = job_agree(check(&app, &request));
    if (!result)
        result = run(&app, &request);
    return app_finish(&app, result);
}
