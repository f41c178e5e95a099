/* Latencies are over the foreground's median alone, and throughputs over that of the unscheduled
 * phase. */
#include "preempt/summary.h"
#include "common/measure.h"
#include "common/report.h"

#include <math.h>
#include <stdio.h>

/* By nearest rank. It sorts `values`. */
static double p99(double *values, size_t count)
{
    median(values, count);
    return values[(99 * count + 99) / 100 - 1];
}

static double rate(const struct findings *findings)
{
    return findings->background_batches / findings->seconds;
}

/* Each job and batch counts for the time that it takes by itself. */
static double throughput(struct findings findings[PHASES], enum phase phase)
{
    double job = median(findings[PHASE_ALONE].latencies, findings[PHASE_ALONE].jobs);
    return rate(&findings[phase]) / rate(&findings[PHASE_UNQUEUED]) +
           job * (double)findings[phase].jobs / findings[phase].seconds;
}

static void report_named(struct app *app, const char *prefix, const char *suffix, double value)
{
    char name[64];
    snprintf(name, sizeof name, "%s_%s", prefix, suffix);
    report_number(app, name, value);
}

static void report_latency(struct app *app, const char *name, struct findings findings[PHASES],
                           enum phase phase)
{
    struct findings *alone = &findings[PHASE_ALONE];
    struct findings *own = &findings[phase];
    report_named(app, name, "median_ms", 1e3 * median(own->latencies, own->jobs));
    report_named(app, name, "p99_ms", 1e3 * p99(own->latencies, own->jobs));
    if (own != alone)
        report_named(app, name, "p99_ratio",
                     p99(own->latencies, own->jobs) / median(alone->latencies, alone->jobs));
}

static void report_suspensions(struct app *app, struct findings findings[PHASES])
{
    struct findings *own = &findings[PHASE_SCHEDULED];
    struct findings *bare = &findings[PHASE_SUSPENDED];
    report_number(app, "suspension_median_ms", 1e3 * median(bare->stops, bare->jobs));
    report_number(app, "suspension_p99_ms", 1e3 * p99(bare->stops, bare->jobs));
    report_number(app, "overlap_median_ms", 1e3 * median(own->stops, own->jobs));
    report_size(app, "interruptions", own->interruptions);
    report_size(app, "drains", own->drains);
    report_number(app, "queue_cost_ratio",
                  rate(&findings[PHASE_UNQUEUED]) / rate(&findings[PHASE_QUEUED]));
}

void summarise(const struct experiment *experiment, struct findings findings[PHASES])
{
    struct app *app = experiment->app;
    enum phase chosen = experiment->level ? PHASE_SCHEDULED : PHASE_UNSCHEDULED;
    json_t *latencies = json_array();
    for (size_t i = 0; i < findings[chosen].jobs; i++)
        json_array_append_new(latencies,
                              json_real(round(1e6 * findings[chosen].latencies[i]) / 1e3));
    report_latency(app, "alone", findings, PHASE_ALONE);
    report_latency(app, "unscheduled", findings, PHASE_UNSCHEDULED);
    report_latency(app, "priorities", findings, PHASE_PRIORITIES);
    report_latency(app, "foreground", findings, chosen);
    double unscheduled = throughput(findings, PHASE_UNSCHEDULED);
    report_number(app, "priorities_throughput_ratio",
                  throughput(findings, PHASE_PRIORITIES) / unscheduled);
    report_number(app, "throughput_ratio", throughput(findings, chosen) / unscheduled);
    const struct work *background = &experiment->background;
    report_number(app, "background_task_ms",
                  1e3 / rate(&findings[PHASE_UNQUEUED]) /
                      (double)(background->chains * background->depth));
    if (experiment->level)
        report_suspensions(app, findings);
    if (phase_applies(experiment, PHASE_SHARES))
        report_number(app, "share_ratio",
                      findings[PHASE_SHARES].rival_batches /
                          findings[PHASE_SHARES].background_batches);
    json_object_set_new(app->fields, "latencies_ms", latencies);
}
