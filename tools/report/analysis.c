/* Reads a trace, adds up its spans, and has the other measurements made. */
#include "report/analysis.h"

#include <math.h>

/* The share of the tasks from which a run counts as one on GPUs. */
static const double GPU_SHARE = 0.1;

/* A GPU's model has a task's share of the GPU, which is less than its time if streams overlap. */
static bool is_surprise(const struct trace *trace, const struct span *span)
{
    double time = span->end - span->start;
    double streams = fmax(1, trace->rows[trace->rows[span->row].worker].streams);
    return !span->is_slow_start &&
           (time > 2 * streams * span->predicted || 2 * time < span->predicted);
}

static void add_task(const struct analysis *analysis, struct tally *tally, const struct span *span,
                     int kind)
{
    double usual = analysis->starts.usual[span->kernel][kind];
    double time = span->end - span->start;
    double excess = span->is_slow_start ? time - usual : 0;
    tally->tasks += span->kind == SPAN_TASK;
    tally->time += time;
    tally->slow_starts += span->is_slow_start;
    tally->excess_time += excess;
    tally->usual_time += time - excess;
    if (span->is_critical) {
        tally->critical_tasks++;
        tally->critical_time += time;
        tally->usual_critical_time += time - excess;
    }
    if (span->kind == SPAN_TASK && !span->is_movable)
        tally->unmovable_time += time;
    if (span->predicted > 0) {
        bool is_close = time <= 2 * span->predicted && 2 * time >= span->predicted;
        tally->predicted_tasks++;
        tally->close_tasks += is_close;
        tally->surprise_time += is_surprise(&analysis->trace, span) ? time : 0;
    }
}

static void add_span(struct analysis *analysis, const struct span *span)
{
    if (runs_kernel(span)) {
        int kind = is_on_gpu(&analysis->trace, span) ? ON_GPU : ON_CPU;
        add_task(analysis, &analysis->job, span, kind);
        add_task(analysis, &analysis->by_kind[kind], span, kind);
        add_task(analysis, &analysis->by_kernel[span->kernel][kind], span, kind);
        analysis->migrated += span->peer != NO_RANK;
        analysis->failed += span->has_failed;
    } else if (span->kind == SPAN_SEND) {
        analysis->messages++;
        analysis->message_bytes += span->bytes;
    } else if (span->kind == SPAN_RETURN) {
        analysis->returns++;
    } else if (span->kind == SPAN_COPY) {
        analysis->copy_bytes += span->bytes;
    }
}

outcome analyse(const char *name, struct analysis *analysis)
{
    *analysis = (struct analysis){0};
    struct trace *trace = &analysis->trace;
    outcome result = trace_read(name, trace);
    if (!result)
        result = graph_link(trace);
    if (!result)
        result = graph_find_critical_path(trace, &analysis->path);
    if (!result)
        result = slow_starts_find(trace, &analysis->starts);
    if (result)
        return result;
    for (size_t i = 0; i < trace->span_count; i++)
        add_span(analysis, &trace->spans[i]);
    bool counts_gpus = analysis->by_kind[ON_GPU].tasks > GPU_SHARE * analysis->job.tasks;
    return usage_measure(trace, counts_gpus ? ON_GPU : ON_CPU, &analysis->usage);
}

void analysis_free(struct analysis *analysis)
{
    usage_free(&analysis->usage);
    trace_free(&analysis->trace);
}
