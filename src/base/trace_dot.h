/* Writes the task graph for Graphviz: the head, each rank's part, and the tail. The caller checks
 * the stream for errors. */
#ifndef COVEY_BASE_TRACE_DOT_H
#define COVEY_BASE_TRACE_DOT_H

#include "base/trace.h"

#include <stdio.h>

/* How every graph begins. */
#define TRACE_DOT_MARK "// covey_graph_version "

/* Where the value of a receive came from: the task that made it, another receive, or 0. */
struct provenance {
    uint64_t receive;
    uint64_t source;
};

/* Returns the number of the rank's sends, and fills in `list` unless it is NULL. */
size_t trace_dot_list_sends(const struct trace *trace, struct provenance *list);

/* Makes each source a task or 0, in the lists of all ranks together. */
void trace_dot_resolve(struct provenance *all, size_t count);

void trace_dot_write_head(FILE *out);
/* `all` has been resolved. */
void trace_dot_write_part(FILE *out, const struct trace *trace, int rank,
                          const struct provenance *all, size_t count);
void trace_dot_write_tail(FILE *out);

#endif
