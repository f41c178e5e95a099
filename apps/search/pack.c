/* Weights are stored as floats if that changes none of the segment's. */
#include "search/pack.h"

#include <float.h>

static bool starts_row(const struct arcs *arcs, size_t index)
{
    return index == 0 || key_source(arcs->keys[index]) != key_source(arcs->keys[index - 1]);
}

void pack_measure(const struct arcs *arcs, struct shape *shape)
{
    bool is_narrow = true;
    shape->rows = 0;
    for (size_t i = 0; i < arcs->count; i++) {
        shape->rows += starts_row(arcs, i);
        double weight = arcs->weights ? arcs->weights[i] : 1;
        is_narrow &= weight <= FLT_MAX && (double)(float)weight == weight;
    }
    shape->arcs = (uint32_t)arcs->count;
    shape->arc_words = arcs->weights ? 3U - is_narrow : 1;
}

static void pack_arc(const struct arcs *arcs, size_t index, uint32_t *words, uint32_t arc_words)
{
    words[0] = key_target(arcs->keys[index]);
    if (arc_words == 2)
        memcpy(words + 1, &(float){(float)arcs->weights[index]}, sizeof(float));
    if (arc_words == 3)
        memcpy(words + 1, &arcs->weights[index], sizeof(double));
}

void pack_rows(const struct arcs *arcs, const struct shape *shape, void *ptr)
{
    struct rows rows = rows_at(ptr, shape);
    memset(rows.index, 0, shape->all_vertices / WORD_BITS * sizeof *rows.index);
    uint32_t row = 0;
    for (uint32_t i = 0; i < shape->arcs; i++) {
        pack_arc(arcs, i, &rows.arcs[(size_t)i * shape->arc_words], shape->arc_words);
        if (!starts_row(arcs, i))
            continue;
        uint32_t source = key_source(arcs->keys[i]);
        struct row_index *index = &rows.index[source / WORD_BITS];
        index->before = index->present ? index->before : row;
        index->present |= bit_of(source);
        rows.starts[row++] = i;
    }
    rows.starts[row] = shape->arcs;
}

void pack_columns(const struct arcs *arcs, const struct shape *shape, void *ptr)
{
    struct columns columns = columns_at(ptr, shape);
    uint32_t *starts = columns.starts;
    memset(starts, 0, ((size_t)shape->vertices + 1) * sizeof *starts);
    for (size_t i = 0; i < arcs->count; i++)
        starts[key_target(arcs->keys[i])]++;
    for (uint32_t vertex = 0; vertex < shape->vertices; vertex++)
        starts[vertex + 1] += starts[vertex];
    /* Each column fills from its end, which leaves `starts` right. */
    for (size_t i = arcs->count; i-- > 0;)
        columns.sources[--starts[key_target(arcs->keys[i])]] = key_source(arcs->keys[i]);
    for (uint32_t vertex = 0; vertex < shape->vertices; vertex++)
        columns.best[vertex] = starts[vertex] < starts[vertex + 1] ? columns.sources[starts[vertex]]
                                                                   : shape->first + vertex;
}
