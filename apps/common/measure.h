/* Timed runs of a task program. All calls are collective. */
#ifndef APPS_COMMON_MEASURE_H
#define APPS_COMMON_MEASURE_H

#include "common/app.h"
#include "common/median.h"

struct workload {
    void (*reset)(void *context);     /* Optional and untimed: restores the initial data. */
    outcome (*submit)(void *context); /* Local. Timed, with the wait that brings results home. */
    void *context;
    covey_wait_mode wait;
};

/* One run that leaves app->stats alone, such as a warm-up. */
outcome measure_uncounted(struct app *app, const struct workload *workload, double *seconds);

/* One timed run, whose counters are added to app->stats. */
outcome measure_once(struct app *app, const struct workload *workload, double *seconds);

/* The runs that --cold and --repeat ask for; their median goes to app->seconds. */
outcome measure(struct app *app, const struct workload *workload);

#endif
