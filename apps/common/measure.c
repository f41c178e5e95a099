/* Times runs from the first submission to the end of the wait, and counts what they did. */
#include "common/measure.h"
#include "common/progress.h"
#include "common/report.h"

#include <stdlib.h>

outcome measure_uncounted(struct app *app, const struct workload *workload, double *seconds)
{
    if (workload->reset)
        workload->reset(workload->context);
    double start = job_clock_start();
    outcome submitted = workload->submit(workload->context);
    /* Even after a failure here, the other ranks need this one to wait with them. */
    outcome waited = covey_outcome(covey_wait(app->runtime, workload->wait));
    *seconds = job_clock_stop(start);
    /* A refused task explains a failed wait better than the wait does. */
    outcome result = job_agree(submitted);
    return result ? result : waited;
}

outcome measure_once(struct app *app, const struct workload *workload, double *seconds)
{
    covey_stats before = COVEY_STATS();
    covey_stats after = COVEY_STATS();
    outcome result = job_agree(covey_outcome(covey_stats_query(app->runtime, &before)));
    if (!result)
        result = measure_uncounted(app, workload, seconds);
    if (!result)
        result = job_agree(covey_outcome(covey_stats_query(app->runtime, &after)));
    if (!result)
        report_count(app, &before, &after);
    return result;
}

outcome measure(struct app *app, const struct workload *workload)
{
    double *seconds = calloc(app->repeat, sizeof *seconds);
    outcome result = job_agree(seconds ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result && !app->cold) {
        progress_show("warming up");
        result = measure_uncounted(app, workload, seconds);
    }
    for (size_t i = 0; i < app->repeat && !result; i++) {
        progress_show("run %zu of %zu", i + 1, app->repeat);
        result = measure_once(app, workload, &seconds[i]);
    }
    if (!result)
        app->seconds = median(seconds, app->repeat);
    free(seconds);
    return result;
}
