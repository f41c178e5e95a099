/* Both ends already agree on a number for each transfer and migration, which becomes its id. */
#include "cluster/tracing.h"
#include "base/clock.h"
#include "node/kernel.h"
#include "node/tracing.h"

/* A transfer's number is unique only between its two ranks. */
static uint64_t id_of(const struct transfer *transfer)
{
    const struct cluster *cluster = transfer->cluster;
    bool is_send = transfer->direction == SEND;
    uint64_t ranks = (uint64_t)cluster->rank_count;
    uint64_t sender = (uint64_t)(is_send ? cluster->rank : transfer->peer);
    uint64_t receiver = (uint64_t)(is_send ? transfer->peer : cluster->rank);
    return trace_id((transfer->number * ranks + sender) * ranks + receiver,
                    is_send ? ID_OF_SEND : ID_OF_RECEIVE);
}

void tracing_submit_transfer(const struct transfer *transfer, span_index cause)
{
    struct job *job = transfer->job;
    struct trace *trace = job->node->config.trace;
    job->span = trace_add(
        trace, (struct span){.id = id_of(transfer),
                             .peer = transfer->peer,
                             .row = transfer->direction == SEND ? ROW_SENDS : ROW_RECEIVES});
    if (!job->span || !cause)
        return;
    spin_lock(&trace->lock);
    trace_follow(trace, job->span, cause);
    spin_unlock(&trace->lock);
}

void tracing_note_departure(const struct transfer *transfer)
{
    struct span *span = job_span(transfer->job);
    if (span->start == 0)
        span->start = clock_now();
}

void tracing_finish_transfer(const struct transfer *transfer)
{
    struct span *span = job_span(transfer->job);
    bool is_send = transfer->direction == SEND;
    /* A receiver's data may still bear the mark of the failed value that this one replaces. */
    if (is_send ? span->start == 0 || !transfer_has_value(transfer) : transfer->job->failed)
        return;
    span->kind = is_send ? SPAN_SEND : SPAN_RECEIVE;
    span->bytes = transfer_length(transfer);
    span->start = span->end = is_send ? span->start : clock_now();
}

span_index tracing_export(const struct job *job, uint64_t number, int guest)
{
    tracing_note_ready(job);
    struct span *task = job_span(job);
    double now = clock_now();
    span_index migration = trace_add(job->node->config.trace,
                                     (struct span){.id = trace_id(number, ID_OF_MIGRATION),
                                                   .kind = SPAN_RETURN,
                                                   .kernel = job->kernel->name,
                                                   .submitted = task->submitted,
                                                   .ready = task->ready,
                                                   .start = now,
                                                   .end = now,
                                                   .predicted = (float)load_forecast(job).seconds,
                                                   .peer = guest,
                                                   .row = ROW_MIGRATIONS});
    /* If it comes back, it becomes ready again. */
    task->ready = 0;
    if (migration)
        tracing_follow_uses(job, migration);
    return migration;
}

void tracing_confirm_export(const struct job *job, span_index migration)
{
    struct span *span = trace_span(job->node->config.trace, migration);
    span->kind = SPAN_MIGRATION;
    job_span(job)->kind = SPAN_AWAY;
    job_span(job)->id = trace_id(span->id / ID_TAGS, ID_OF_GUEST);
}

void tracing_accept_guest(const struct job *job, uint64_t number, int home)
{
    job_span(job)->id = trace_id(number, ID_OF_GUEST);
    job_span(job)->peer = home;
}
