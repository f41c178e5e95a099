/* Resolves ids with a hash table, and finds the longest chain by a depth-first search. */
#include "report/graph.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Open addressing. A slot has a span's place plus 1, or 0. */
struct index {
    uint32_t *slots;
    int bits;
};

/* The slot that has this id, or else the one where it would go. */
static uint32_t *slot_of(struct index index, const struct trace *trace, uint64_t id)
{
    size_t slot = (id * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - index.bits);
    while (index.slots[slot] && trace->spans[index.slots[slot] - 1].id != id)
        slot = (slot + 1) & (((size_t)1 << index.bits) - 1);
    return &index.slots[slot];
}

static outcome fill_index(struct index index, const struct trace *trace)
{
    for (size_t i = 0; i < trace->span_count; i++) {
        uint64_t id = trace->spans[i].id;
        if (!id)
            continue;
        uint32_t *slot = slot_of(index, trace, id);
        if (*slot)
            return FAILURE(OUTCOME_USAGE, "%s: damaged: two spans have the id %" PRIu64,
                           trace->name, id);
        *slot = (uint32_t)i + 1;
    }
    return OUTCOME_OK;
}

static void resolve(struct index index, struct trace *trace, struct span *span)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < span->link_count; i++) {
        uint32_t slot = *slot_of(index, trace, trace->links[span->first_link + i]);
        if (slot)
            trace->links[span->first_link + kept++] = slot - 1;
    }
    span->link_count = kept;
}

outcome graph_link(struct trace *trace)
{
    struct index index = {.bits = 1};
    while (((size_t)1 << index.bits) <= 2 * trace->span_count)
        index.bits++;
    index.slots = calloc((size_t)1 << index.bits, sizeof *index.slots);
    outcome result = index.slots ? fill_index(index, trace) : OUT_OF_MEMORY();
    for (size_t i = 0; !result && i < trace->span_count; i++)
        resolve(index, trace, &trace->spans[i]);
    free(index.slots);
    return result;
}

double end_of_links(const struct trace *trace, const struct span *span)
{
    double end = 0;
    for (size_t i = 0; i < span->link_count; i++)
        end = fmax(end, link_of(trace, span, i)->end);
    return end;
}

const struct span *last_link(const struct trace *trace, const struct span *span,
                             enum span_kind kind)
{
    const struct span *last = NULL;
    for (size_t i = 0; i < span->link_count; i++) {
        const struct span *link = link_of(trace, span, i);
        if (link->kind == kind && (!last || link->end > last->end))
            last = link;
    }
    return last;
}

/* What a span adds to a chain. A message's time is counted at its receive. */
static double weight_of(const struct trace *trace, const struct span *span)
{
    if (span->kind == SPAN_TASK)
        return span->end - span->start;
    const struct span *send = span->kind == SPAN_RECEIVE ? last_link(trace, span, SPAN_SEND) : NULL;
    return send ? fmax(0, span->end - send->start) : 0;
}

/* The search's notes on a span. Chains are too long for the call stack. */
struct visit {
    double length;      /* Of the longest chain that ends with it. */
    struct visit *from; /* Where the search goes on once it is closed. */
    struct visit *best; /* The span before it in that chain. */
    uint32_t next_link;
    enum { UNSEEN, OPEN, CLOSED } state;
};

/* False if it meets a cycle. */
static bool search_from(const struct trace *trace, struct visit *visits, struct visit *visit)
{
    while (visit && visit->state != CLOSED) {
        const struct span *span = &trace->spans[visit - visits];
        visit->state = OPEN;
        if (visit->next_link == span->link_count) {
            visit->length = (visit->best ? visit->best->length : 0) + weight_of(trace, span);
            visit->state = CLOSED;
            visit = visit->from;
            continue;
        }
        struct visit *link = &visits[trace->links[span->first_link + visit->next_link]];
        if (link->state == OPEN)
            return false;
        if (link->state == UNSEEN) {
            link->from = visit;
            visit = link;
            continue;
        }
        if (!visit->best || link->length > visit->best->length)
            visit->best = link;
        visit->next_link++;
    }
    return true;
}

static void add_step(const struct trace *trace, struct span *span, struct critical_path *path)
{
    span->is_critical = true;
    path->time += weight_of(trace, span);
    path->tasks += span->kind == SPAN_TASK;
    if (span->kind == SPAN_RECEIVE) {
        path->message_time += weight_of(trace, span);
        path->messages++;
    }
}

outcome graph_find_critical_path(struct trace *trace, struct critical_path *path)
{
    *path = (struct critical_path){0};
    struct visit *visits = calloc(trace->span_count + 1, sizeof *visits);
    if (!visits)
        return OUT_OF_MEMORY();
    const struct visit *last = NULL;
    bool has_cycle = false;
    for (size_t i = 0; i < trace->span_count && !has_cycle; i++) {
        has_cycle = !search_from(trace, visits, &visits[i]);
        if (!last || visits[i].length > last->length)
            last = &visits[i];
    }
    for (; last && !has_cycle; last = last->best)
        add_step(trace, &trace->spans[last - visits], path);
    free(visits);
    if (has_cycle)
        return FAILURE(OUTCOME_USAGE, "%s: damaged: its spans are after each other in a cycle",
                       trace->name);
    return OUTCOME_OK;
}
