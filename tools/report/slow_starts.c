/* Goes through a rank at a time, since each process loads its own libraries. */
#include "report/slow_starts.h"

#include <math.h>
#include <stdlib.h>

static const double FAR_LONGER = 10;
static const double SHORTEST = 1000; /* In microseconds. */
static const double FEWEST_LATER = 3;

/* Of one kernel on one kind of worker. */
struct runs {
    double first_end; /* On the rank at hand. */
    double later;
    double later_time;
};

static int kind_of(const struct trace *trace, const struct span *span)
{
    return is_on_gpu(trace, span) ? ON_GPU : ON_CPU;
}

static struct runs *runs_of(struct runs *all, const struct trace *trace, const struct span *span)
{
    return &all[span->kernel * WORKER_KINDS + kind_of(trace, span)];
}

/* Marks all the first runs among one rank's spans, and adds up the others. */
static void mark_first_runs(const struct trace *trace, struct span *first, const struct span *end,
                            struct runs *all)
{
    for (const struct span *span = first; span != end; span++)
        runs_of(all, trace, span)->first_end = INFINITY;
    for (const struct span *span = first; span != end; span++) {
        struct runs *runs = runs_of(all, trace, span);
        if (span->kind == SPAN_TASK)
            runs->first_end = fmin(runs->first_end, span->end);
    }
    for (struct span *span = first; span != end; span++) {
        struct runs *runs = runs_of(all, trace, span);
        if (span->kind != SPAN_TASK)
            continue;
        span->is_slow_start = span->start < runs->first_end;
        runs->later += !span->is_slow_start;
        runs->later_time += span->is_slow_start ? 0 : span->end - span->start;
    }
}

/* One that was predicted to be long simply had more work. */
static bool is_slow(const struct span *span, const struct runs *runs)
{
    double time = span->end - span->start;
    return runs->later >= FEWEST_LATER && time >= SHORTEST && time > 2 * span->predicted &&
           time > FAR_LONGER * runs->later_time / runs->later && span->kernel < MOST_KERNELS;
}

outcome slow_starts_find(struct trace *trace, struct slow_starts *starts)
{
    struct runs *all = calloc(MOST_KERNELS + 1, WORKER_KINDS * sizeof *all);
    if (!all)
        return OUT_OF_MEMORY();
    struct span *spans = trace->spans;
    for (size_t first = 0, end = 0; first < trace->span_count; first = end) {
        while (end < trace->span_count &&
               rank_of(trace, &spans[end]) == rank_of(trace, &spans[first]))
            end++;
        mark_first_runs(trace, spans + first, spans + end, all);
    }
    for (size_t i = 0; i < trace->span_count; i++) {
        const struct runs *runs = runs_of(all, trace, &spans[i]);
        spans[i].is_slow_start = spans[i].is_slow_start && is_slow(&spans[i], runs);
        if (spans[i].is_slow_start)
            starts->usual[spans[i].kernel][kind_of(trace, &spans[i])] =
                runs->later_time / runs->later;
    }
    free(all);
    return OUTCOME_OK;
}
