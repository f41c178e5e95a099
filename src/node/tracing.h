/* Tells the trace about jobs. A job has a span only while the rank is traced, so an untraced one
 * pays for each of these with a test of that. */
#ifndef COVEY_NODE_TRACING_H
#define COVEY_NODE_TRACING_H

#include "node/job.h"

static inline struct span *job_span(const struct job *job)
{
    return trace_span(job->node->config.trace, job->span);
}

/* Gives a task its span, if there is memory. */
void tracing_submit(struct job *job);

/* The rest is for jobs that have a span. */

/* The task has nothing left to wait for but a worker. */
void tracing_note_ready(const struct job *job);

/* The task is about to run, and should take `predicted` seconds. */
void tracing_note_launch(const struct job *job, double predicted);
void tracing_note_times(const struct job *job, int row, double start, double end);
/* For a run on a CPU that was interrupted. */
void tracing_note_part(const struct job *job, int row, double start, double end);

/* While the job has all its data: puts `span` after whatever the job has waited for. */
void tracing_follow_uses(const struct job *job, span_index span);

/* Before the job lets its data go. */
void tracing_release(const struct job *job);

#endif
