/* Reads a trace, adds up its spans, and has the other measurements made. */
#include "report/analysis.h"

/* The share of the tasks from which a run counts as one on GPUs. */
static const double GPU_SHARE = 0.1;

static void add_task(struct tally *tally, const struct span *span)
{
    double time = span->end - span->start;
    tally->tasks += span->kind == SPAN_TASK;
    tally->time += time;
    if (span->is_critical) {
        tally->critical_tasks++;
        tally->critical_time += time;
    }
    if (span->kind == SPAN_TASK && !span->is_movable)
        tally->unmovable_time += time;
    if (span->predicted > 0) {
        bool is_close = time <= 2 * span->predicted && 2 * time >= span->predicted;
        tally->predicted_tasks++;
        tally->close_tasks += is_close;
        tally->surprise_time += is_close ? 0 : time;
    }
}

static void add_span(struct analysis *analysis, const struct span *span)
{
    if (runs_kernel(span)) {
        int kind = is_on_gpu(&analysis->trace, span) ? ON_GPU : ON_CPU;
        add_task(&analysis->job, span);
        add_task(&analysis->by_kind[kind], span);
        add_task(&analysis->by_kernel[span->kernel][kind], span);
        analysis->migrated += span->peer != NO_RANK;
        analysis->failed += span->has_failed;
    } else if (span->kind == SPAN_SEND) {
        analysis->messages++;
        analysis->message_bytes += span->bytes;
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
