/* Dependencies are noted as jobs let their data go, not as they are submitted. So they are the ones
 * that held: commutative updates are in the order that they took, and a value that is recalled from
 * another rank stands between its maker and its readers. */
#include "node/tracing.h"
#include "base/clock.h"
#include "node/kernel.h"

void tracing_submit(struct job *job)
{
    const struct node_config *config = &job->node->config;
    job->span = trace_add(config->trace, (struct span){.kernel = job->kernel->name,
                                                       .submitted = clock_now(),
                                                       .is_movable = job->kernel->spec.is_movable});
    if (job->span)
        job_span(job)->id =
            trace_id((uint64_t)job->span * (uint64_t)config->rank_count + (uint64_t)config->rank,
                     ID_OF_TASK);
}

void tracing_note_ready(const struct job *job)
{
    struct span *span = job_span(job);
    if (span->ready == 0)
        span->ready = clock_now();
}

void tracing_note_launch(const struct job *job, double predicted)
{
    tracing_note_ready(job);
    job_span(job)->kind = SPAN_TASK;
    job_span(job)->predicted = (float)predicted;
}

void tracing_note_times(const struct job *job, int row, double start, double end)
{
    struct span *span = job_span(job);
    span->row = (uint16_t)row;
    span->start = start;
    span->end = end;
}

void tracing_note_part(const struct job *job, int row, double start, double end)
{
    trace_add(job->node->config.trace, (struct span){.kind = SPAN_PART,
                                                     .kernel = job->kernel->name,
                                                     .row = (uint16_t)row,
                                                     .start = start,
                                                     .end = end});
}

void tracing_follow_uses(const struct job *job, span_index span)
{
    struct trace *trace = job->node->config.trace;
    spin_lock(&trace->lock);
    for (const struct use *use = job->uses; use != job->uses + job->use_count; use++)
        if (use->mode)
            trace_follow_uses(trace, span, use->data->last_uses, use->mode);
    spin_unlock(&trace->lock);
}

void tracing_release(const struct job *job)
{
    struct trace *trace = job->node->config.trace;
    struct span *span = job_span(job);
    if (span->kind == SPAN_NONE)
        return;
    span->has_failed = job->failed;
    spin_lock(&trace->lock);
    for (const struct use *use = job->uses; use != job->uses + job->use_count; use++) {
        if (!use->mode)
            continue;
        /* Its migration is after those already. */
        if (span->kind != SPAN_AWAY)
            trace_follow_uses(trace, job->span, use->data->last_uses, use->mode);
        trace_note_use(trace, job->span, &use->data->last_uses, use->mode);
    }
    spin_unlock(&trace->lock);
}
