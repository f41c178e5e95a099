/* Merges neighbouring short spans into blocks, until few enough are left to draw. */
#include "report/timeline.h"
#include "common/arithmetic.h"
#include "report/graph.h"
#include "report/tree.h"

#include <stdlib.h>

enum { MOST_BLOCKS = 40000, MOST_ARROWS = 2000 };

/* The spans that are drawn, row by row and in order of time. */
struct lineup {
    const struct trace *trace;
    const struct span **spans;
    size_t count;
    double grain; /* The longest block of several spans. */
};

static int by_row_and_start(const void *first, const void *second)
{
    const struct span *a = *(const struct span *const *)first;
    const struct span *b = *(const struct span *const *)second;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

/* The first span after the block that begins with `first`. */
static size_t end_of_block(const struct lineup *lineup, size_t first)
{
    const struct span *opening = lineup->spans[first];
    size_t end = first + 1;
    while (end < lineup->count && lineup->spans[end]->row == opening->row &&
           lineup->spans[end]->end - opening->start < lineup->grain)
        end++;
    return end;
}

static void choose_grain(struct lineup *lineup)
{
    double length = lineup->trace->end - lineup->trace->start;
    while (lineup->grain <= length) {
        size_t blocks = 0;
        for (size_t i = 0; i < lineup->count && blocks <= MOST_BLOCKS; i = end_of_block(lineup, i))
            blocks++;
        if (blocks <= MOST_BLOCKS)
            return;
        lineup->grain = fmax(1.3 * lineup->grain, length / (100 * MOST_BLOCKS));
    }
}

static double nanoseconds(const struct trace *trace, double time)
{
    return round(1e3 * (time - trace->start));
}

/* A block takes its kernel and its home from its longest span. `end` is the previous block's. */
static void add_block(const struct lineup *lineup, size_t first, size_t last, double *end,
                      json_t **blocks)
{
    const struct span *longest = lineup->spans[first];
    double start = nanoseconds(lineup->trace, longest->start);
    double busy = 0;
    bool is_critical = false;
    for (size_t i = first; i < last; i++) {
        const struct span *span = lineup->spans[i];
        busy += span->end - span->start;
        is_critical |= span->is_critical;
        if (span->end - span->start > longest->end - longest->start)
            longest = span;
    }
    double length = nanoseconds(lineup->trace, lineup->spans[last - 1]->end) - start;
    const double fields[] = {start - *end,
                             length,
                             (double)(last - first),
                             length > 0 ? fmin(100, 1e5 * busy / length) : 100,
                             longest->kernel,
                             longest->peer + 1,
                             is_critical};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        append(blocks, whole(fields[i]));
    *end = start + length;
}

/* Every CPU worker and GPU has a row, but further streams and copies only if they were used. */
static json_t *rows_tree(const struct lineup *lineup)
{
    static const char *const kinds[] = {"cpu", "stream", "copy", "other"};
    json_t *rows = json_array();
    size_t next = 0;
    for (size_t place = 0; place < lineup->trace->row_count; place++) {
        const struct row *row = &lineup->trace->rows[place];
        bool is_used = next < lineup->count && lineup->spans[next]->row == place;
        if (!is_used && (row->kind > ROW_STREAM || row->worker != place))
            continue;
        json_t *blocks = json_array();
        double end = 0;
        while (next < lineup->count && lineup->spans[next]->row == place) {
            size_t first = next;
            next = end_of_block(lineup, first);
            add_block(lineup, first, next, &end, &blocks);
        }
        append(&rows, json_pack("{si si sO ss so}", "id", (int)place, "rank", row->rank, "name",
                                row->name, "kind", kinds[row->kind], "blocks", blocks));
    }
    return rows;
}

static const struct span *migration_of(const struct trace *trace, const struct span *span)
{
    bool is_guest = span->kind == SPAN_TASK && span->peer != NO_RANK;
    return is_guest ? last_link(trace, span, SPAN_MIGRATION) : NULL;
}

static json_t *arrows_tree(const struct lineup *lineup)
{
    const struct trace *trace = lineup->trace;
    size_t count = 0;
    for (size_t i = 0; i < lineup->count; i++)
        count += migration_of(trace, lineup->spans[i]) != NULL;
    size_t stride = larger(1, divide_up(count, MOST_ARROWS));
    json_t *arrows = json_array();
    for (size_t i = 0, seen = 0; i < lineup->count; i++) {
        const struct span *task = lineup->spans[i];
        const struct span *migration = migration_of(trace, task);
        if (migration && seen++ % stride == 0)
            append(&arrows, json_pack("[i o i o]", rank_of(trace, migration),
                                      whole(nanoseconds(trace, migration->start)), (int)task->row,
                                      whole(nanoseconds(trace, task->start))));
    }
    return arrows;
}

json_t *timeline_tree(const struct trace *trace)
{
    struct lineup lineup = {trace, calloc(trace->span_count + 1, sizeof(const struct span *)), 0,
                            0};
    if (!lineup.spans)
        return NULL;
    for (size_t i = 0; i < trace->span_count; i++)
        if (runs_kernel(&trace->spans[i]) || trace->spans[i].kind == SPAN_COPY)
            lineup.spans[lineup.count++] = &trace->spans[i];
    qsort(lineup.spans, lineup.count, sizeof(const struct span *), by_row_and_start);
    choose_grain(&lineup);
    json_t *tree = json_pack("{sf so so}", "grain", lineup.grain, "rows", rows_tree(&lineup),
                             "arrows", arrows_tree(&lineup));
    free(lineup.spans);
    return tree;
}
