/* A search is timed from before its initialisation until its results are in host memory. */
#include "search/trial.h"
#include "common/measure.h"
#include "common/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct attempt {
    struct search *search;
    uint32_t source;
};

static outcome submit(void *context)
{
    const struct attempt *attempt = context;
    return search_run(attempt->search, attempt->source);
}

static struct workload workload_of(struct attempt *attempt)
{
    return (struct workload){.submit = submit, .context = attempt, .wait = COVEY_WAIT_COMPLETION};
}

void trial_name_sources(const struct trial *trial, char text[SOURCES_CAPACITY])
{
    const struct sources *sources = &trial->sources;
    for (size_t i = 0, length = 0; i < sources->count; i++)
        length += (size_t)snprintf(text + length, SOURCES_CAPACITY - length, "%s%" PRIu64,
                                   i ? " " : "", edge_list_id(trial->list, sources->vertices[i]));
}

static outcome rehearse(const struct trial *trial, uint32_t source, double *seconds)
{
    struct workload workload = workload_of(&(struct attempt){trial->search, source});
    return measure_uncounted(trial->app, &workload, seconds);
}

static outcome examine(struct trial *trial, uint32_t source)
{
    const struct algorithm *algorithm = trial->search->algorithm;
    outcome result = search_collect(trial->search, trial->list->vertices, source, trial->result);
    if (!result && !trial->app->no_verify && !trial->app->wrong)
        trial->app->wrong = algorithm->verify(trial->list, source, trial->result) != OUTCOME_OK;
    return result ? result : algorithm->tally(trial->list, trial->result, &trial->tally);
}

/* `seconds` has a row for each source and one for their mean, with a column for each run. */
static outcome run_once(struct trial *trial, size_t run, double *seconds)
{
    size_t runs = trial->app->repeat;
    size_t count = trial->sources.count;
    double seconds_per_edge = 0;
    for (size_t i = 0; i < count; i++) {
        progress_show("run %zu of %zu, search %zu of %zu", run + 1, runs, i + 1, count);
        uint32_t source = trial->sources.vertices[i];
        double *row = &seconds[i * runs];
        struct workload workload = workload_of(&(struct attempt){trial->search, source});
        outcome result = measure_once(trial->app, &workload, &row[run]);
        seconds[count * runs + run] += row[run] / (double)count;
        if (!result && run + 1 == runs) {
            result = examine(trial, source);
            seconds_per_edge += median(row, runs) / (double)trial->tally.traversed_edges;
            trial->rounds += (double)trial->search->rounds / (double)count;
        }
        if (result)
            return result;
    }
    trial->teps = (double)count / seconds_per_edge;
    return OUTCOME_OK;
}

outcome trial_run(struct trial *trial)
{
    struct app *app = trial->app;
    size_t count = trial->sources.count;
    double *seconds = calloc((count + 1) * app->repeat, sizeof *seconds);
    trial->result = malloc(trial->list->vertices * RESULT_BYTES);
    outcome result = job_agree(seconds && trial->result ? OUTCOME_OK : OUT_OF_MEMORY());
    for (size_t i = 0; i < count && !app->cold && !result; i++) {
        progress_show("warming up");
        result = rehearse(trial, trial->sources.vertices[i], seconds);
    }
    for (size_t run = 0; run < app->repeat && !result; run++)
        result = run_once(trial, run, seconds);
    if (!result)
        app->seconds = median(&seconds[count * app->repeat], app->repeat);
    free(seconds);
    return result;
}
