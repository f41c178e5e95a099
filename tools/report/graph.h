/* The dependencies among a trace's spans, and their longest chain. */
#ifndef TOOLS_REPORT_GRAPH_H
#define TOOLS_REPORT_GRAPH_H

#include "report/trace.h"

struct critical_path {
    double time; /* Of its tasks and its messages, without the waits between them. */
    double message_time;
    size_t tasks;
    size_t messages;
};

/* Turns the ids in `links` into places, and drops those that no span has. */
outcome graph_link(struct trace *trace);

/* Also marks the spans on it. */
outcome graph_find_critical_path(struct trace *trace, struct critical_path *path);

/* The latest end among the spans that this one is after, or 0. */
double end_of_links(const struct trace *trace, const struct span *span);

/* The last to end of the spans of a kind that this one is after, or NULL. */
const struct span *last_link(const struct trace *trace, const struct span *span,
                             enum span_kind kind);

#endif
