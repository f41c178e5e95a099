/* Finding the rows of a frontier's vertices on a core. Each row is three dependent cache misses
 * away, so they are found a batch at a time, and those misses overlap. */
#ifndef APPS_SEARCH_BATCH_H
#define APPS_SEARCH_BATCH_H

#include "search/format.h"

enum { BATCH = 64 };

struct batch {
    size_t count;
    uint32_t labels[BATCH]; /* The caller's. */
    uint32_t numbers[BATCH];
    struct span spans[BATCH];
};

/* Keeps the vertex if it has a row. There is no branch, which could not be predicted. */
static inline void batch_add(struct batch *batch, const struct rows *rows, uint32_t vertex,
                             uint32_t label)
{
    batch->labels[batch->count] = label;
    batch->numbers[batch->count] = rows_number(rows, vertex);
    batch->count += rows_have(rows, vertex);
}

static inline void batch_find_spans(struct batch *batch, const struct rows *rows,
                                    uint32_t arc_words)
{
    for (size_t i = 0; i < batch->count; i++) {
        const uint32_t *start = &rows->starts[batch->numbers[i]];
        batch->spans[i] = (struct span){start[0], start[1]};
        __builtin_prefetch(&rows->arcs[(size_t)start[0] * arc_words]);
    }
}

#endif
