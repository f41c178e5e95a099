/* Two logs that only grow: one of spans, and one of the links in all their lists. */
#include "base/trace.h"

#include <covey/types.h>
#include <stdlib.h>

_Static_assert(sizeof(struct span) == 64 && sizeof(struct edge) == 8,
               "docs/traces.md states these sizes");

struct trace *trace_create(void)
{
    return calloc(1, sizeof(struct trace));
}

void trace_destroy(struct trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < TRACE_BLOCK && (trace->spans.blocks[i] || trace->edges.blocks[i]); i++) {
        free(trace->spans.blocks[i]);
        free(trace->edges.blocks[i]);
    }
    free(trace);
}

static uint32_t grow(struct trace *trace, struct trace_log *log, size_t item_size)
{
    /* The last index stays unused, so that a loop up to `last` ends. */
    trace->is_incomplete |= log->last == UINT32_MAX - 1;
    if (trace->is_incomplete)
        return 0;
    void **block = &log->blocks[(log->last + 1) / TRACE_BLOCK];
    if (!*block)
        *block = malloc(TRACE_BLOCK * item_size);
    trace->is_incomplete = !*block;
    return *block ? ++log->last : 0;
}

span_index trace_add(struct trace *trace, struct span span)
{
    spin_lock(&trace->lock);
    span_index index = grow(trace, &trace->spans, sizeof span);
    spin_unlock(&trace->lock);
    if (index)
        *trace_span(trace, index) = span;
    return index;
}

static void prepend(struct trace *trace, edge_index *list, span_index span)
{
    edge_index index = grow(trace, &trace->edges, sizeof(struct edge));
    if (!index)
        return;
    *trace_edge(trace, index) = (struct edge){span, *list};
    *list = index;
}

void trace_follow(struct trace *trace, span_index span, span_index earlier)
{
    if (earlier)
        prepend(trace, &trace_span(trace, span)->after, earlier);
}

void trace_follow_uses(struct trace *trace, span_index span, struct last_uses last, unsigned mode)
{
    /* Behind the readers, one that only writes has nothing to do with the earlier writer. */
    if ((mode & COVEY_MODE_READ) || !last.readers)
        trace_follow(trace, span, last.writer);
    if (mode & COVEY_MODE_WRITE)
        for (edge_index i = last.readers; i; i = trace_edge(trace, i)->next)
            trace_follow(trace, span, trace_edge(trace, i)->span);
}

void trace_note_use(struct trace *trace, span_index span, struct last_uses *last, unsigned mode)
{
    if (mode & COVEY_MODE_WRITE)
        *last = (struct last_uses){.writer = span};
    else
        prepend(trace, &last->readers, span);
}

bool trace_prune_edges(struct trace *trace)
{
    span_index *followers = calloc((size_t)trace->spans.last + 1, sizeof *followers);
    if (!followers)
        return false;
    for (span_index i = 1; i <= trace->spans.last; i++) {
        for (edge_index *link = &trace_span(trace, i)->after; *link;) {
            struct edge *edge = trace_edge(trace, *link);
            if (followers[edge->span] == i || trace_span(trace, edge->span)->kind == SPAN_RETURN)
                *link = edge->next;
            else
                link = &edge->next;
            followers[edge->span] = i;
        }
    }
    free(followers);
    return true;
}
