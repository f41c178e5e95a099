/* The graph has only tasks, so an edge leads past the messages that carried its value. A task that
 * migrated has its node from the rank that ran it, and its edges from its home. */
#include "base/trace_dot.h"

#include <inttypes.h>
#include <stdlib.h>

/* Graphviz cannot lay out a node of any width, so a label is cut after so many characters. */
enum { VERSION = 1, LONGEST_LABEL = 200, COLOURS = 12 };

static const struct span *span_at(const struct trace *trace, edge_index edge)
{
    return trace_span(trace, trace_edge(trace, edge)->span);
}

static bool is_task(const struct span *span)
{
    return span->kind == SPAN_AWAY || (span->kind == SPAN_TASK && span_is_whole(span));
}

static uint64_t source_of(const struct trace *trace, const struct span *send)
{
    for (edge_index i = send->after; i; i = trace_edge(trace, i)->next)
        if (is_task(span_at(trace, i)) || span_at(trace, i)->kind == SPAN_RECEIVE)
            return span_at(trace, i)->id;
    return 0;
}

size_t trace_dot_list_sends(const struct trace *trace, struct provenance *list)
{
    size_t count = 0;
    for (span_index i = 1; i <= trace->spans.last; i++) {
        const struct span *span = trace_span(trace, i);
        if (span->kind == SPAN_SEND && list)
            list[count] = (struct provenance){trace_id(span->id / ID_TAGS, ID_OF_RECEIVE),
                                              source_of(trace, span)};
        count += span->kind == SPAN_SEND;
    }
    return count;
}

static int compare_receives(const void *one, const void *other)
{
    uint64_t first = ((const struct provenance *)one)->receive;
    uint64_t second = ((const struct provenance *)other)->receive;
    return (first > second) - (first < second);
}

static struct provenance *find(const struct provenance *all, size_t count, uint64_t receive)
{
    return bsearch(&(struct provenance){.receive = receive}, all, count, sizeof *all,
                   compare_receives);
}

static uint64_t maker_of(const struct provenance *all, size_t count, uint64_t id)
{
    while (id % ID_TAGS == ID_OF_RECEIVE) {
        const struct provenance *entry = find(all, count, id);
        id = entry ? entry->source : 0;
    }
    return id;
}

void trace_dot_resolve(struct provenance *all, size_t count)
{
    qsort(all, count, sizeof *all, compare_receives);
    for (size_t i = 0; i < count; i++) {
        uint64_t maker = maker_of(all, count, all[i].source);
        /* For the whole way, so that a value that was passed on many times is followed once. */
        for (struct provenance *entry = &all[i]; entry && entry->source != maker;) {
            uint64_t source = entry->source;
            entry->source = maker;
            entry = find(all, count, source);
        }
    }
}

/* Graphviz expands both backslashes and HTML entities in a label. The name is UTF-8. */
static void write_label(FILE *out, const char *name)
{
    int length = 0;
    for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++) {
        length += (*byte & 0xc0) != 0x80;
        if (length > LONGEST_LABEL) {
            fputs("...", out);
            return;
        }
        if (*byte == '"' || *byte == '\\')
            fprintf(out, "\\%c", *byte);
        else if (*byte == '&')
            fputs("&amp;", out);
        else if (*byte < ' ' || *byte == 0x7f)
            fprintf(out, "\\\\x%02x", *byte);
        else
            fputc(*byte, out);
    }
}

static void write_node(FILE *out, const struct span *span, int rank)
{
    fprintf(out, "%" PRIu64 " [label=\"", span->id);
    write_label(out, span->kernel);
    fprintf(out, "\\nrank %d", rank);
    if (span_is_guest(span))
        fprintf(out, ", for %d", span->peer);
    fprintf(out, "\" fillcolor=%d]\n", 1 + rank % COLOURS);
}

void trace_dot_write_head(FILE *out)
{
    /* A strict graph has one edge where two values join the same tasks. */
    fprintf(out,
            TRACE_DOT_MARK "%d\nstrict digraph tasks {\n"
                           "node [shape=box style=filled colorscheme=set3%d]\n",
            VERSION, COLOURS);
}

void trace_dot_write_part(FILE *out, const struct trace *trace, int rank,
                          const struct provenance *all, size_t count)
{
    for (span_index i = 1; i <= trace->spans.last; i++) {
        const struct span *span = trace_span(trace, i);
        bool has_run_here = span->kind == SPAN_TASK && span_is_whole(span);
        if (has_run_here)
            write_node(out, span, rank);
        if (span->kind != SPAN_MIGRATION && (!has_run_here || span_is_guest(span)))
            continue;
        uint64_t to = has_run_here ? span->id : trace_id(span->id / ID_TAGS, ID_OF_GUEST);
        for (edge_index edge = span->after; edge; edge = trace_edge(trace, edge)->next) {
            const struct span *earlier = span_at(trace, edge);
            bool leads_on = is_task(earlier) || earlier->kind == SPAN_RECEIVE;
            uint64_t from = leads_on ? maker_of(all, count, earlier->id) : 0;
            if (from)
                fprintf(out, "%" PRIu64 " -> %" PRIu64 "\n", from, to);
        }
    }
}

void trace_dot_write_tail(FILE *out)
{
    fputs("}\n", out);
}
