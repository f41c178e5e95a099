/* Threads bucket a rank's edges by segment, and each bucket then goes to its segment's rank. */
#include "search/arcs.h"
#include "common/arithmetic.h"
#include "common/job.h"
#include "common/parallel.h"
#include "search/pages.h"

#include <stdlib.h>

enum { PIECES = 64, FETCH_AHEAD = 16 };

struct dealing {
    const struct edge_list *list;
    const struct order *order;
    const uint32_t *segment_of_word;
    /* For each piece of the list and each segment: how many arcs, and then where the next goes. */
    size_t *cursors;
    size_t cursor_stride;
    struct arcs *segments; /* NULL while counting. */
};

bool arcs_allocate(struct arcs *arcs, size_t count, bool has_weights)
{
    *arcs = (struct arcs){.count = count, .keys = pages_allocate(count * sizeof *arcs->keys)};
    if (has_weights)
        arcs->weights = pages_allocate(count * sizeof *arcs->weights);
    return arcs->keys && (arcs->weights || !has_weights);
}

void arcs_free(struct arcs *arcs)
{
    pages_free(arcs->keys);
    pages_free(arcs->weights);
    *arcs = (struct arcs){0};
}

static inline void deal_arc(const struct dealing *dealing, size_t *cursors, struct edge arc,
                            size_t index)
{
    uint32_t segment = dealing->segment_of_word[arc.to / WORD_BITS];
    size_t at = cursors[segment]++;
    if (!dealing->segments)
        return;
    const struct arcs *arcs = &dealing->segments[segment];
    arcs->keys[at] = (uint64_t)arc.from << 32 | (arc.to - dealing->order->cuts[segment]);
    if (arcs->weights)
        arcs->weights[at] = dealing->list->weights[index];
}

static void deal_piece(size_t piece, const void *context)
{
    const struct dealing *dealing = context;
    const struct edge_list *list = dealing->list;
    const uint32_t *places = dealing->order->places;
    size_t *cursors = &dealing->cursors[piece * dealing->cursor_stride];
    size_t end = list->count * (piece + 1) / PIECES;
    for (size_t i = list->count * piece / PIECES; i < end; i++) {
        struct edge ahead = list->edges[smaller(i + FETCH_AHEAD, end - 1)];
        __builtin_prefetch(&places[ahead.from]);
        __builtin_prefetch(&places[ahead.to]);
        struct edge arc = {places[list->edges[i].from], places[list->edges[i].to]};
        if (arc.from == arc.to)
            continue;
        deal_arc(dealing, cursors, arc, i);
        if (list->is_undirected)
            deal_arc(dealing, cursors, (struct edge){arc.to, arc.from}, i);
    }
}

static bool fill_buckets(struct dealing *dealing, struct arcs *segments)
{
    parallel_for(PIECES, deal_piece, dealing);
    for (size_t segment = 0; segment < dealing->order->segment_count; segment++) {
        size_t total = 0;
        for (size_t piece = 0; piece < PIECES; piece++) {
            size_t *cursor = &dealing->cursors[piece * dealing->cursor_stride + segment];
            size_t count = *cursor;
            *cursor = total;
            total += count;
        }
        if (!arcs_allocate(&segments[segment], total, dealing->list->weights))
            return false;
    }
    dealing->segments = segments;
    parallel_for(PIECES, deal_piece, dealing);
    return true;
}

static outcome bucket(const struct edge_list *list, const struct order *order,
                      struct arcs *segments)
{
    /* The spare ones keep two threads' cursors off one cache line. */
    size_t stride = order->segment_count + 16;
    size_t *cursors = calloc(PIECES * stride, sizeof *cursors);
    uint32_t *segment_of_word = calloc(order->covered / WORD_BITS, sizeof *segment_of_word);
    bool has_memory = cursors && segment_of_word;
    for (uint32_t segment = 0; has_memory && segment < order->segment_count; segment++)
        for (uint32_t at = order->cuts[segment]; at < order->cuts[segment + 1]; at += WORD_BITS)
            segment_of_word[at / WORD_BITS] = segment;
    has_memory = has_memory && fill_buckets(&(struct dealing){list, order, segment_of_word, cursors,
                                                              stride, NULL},
                                            segments);
    free(cursors);
    free(segment_of_word);
    return has_memory ? OUTCOME_OK : OUT_OF_MEMORY();
}

/* `counts` has room for two numbers for each rank. */
static outcome gather(struct arcs *arcs, int root, int *counts)
{
    int ranks = job_rank_count();
    int *offsets = counts + ranks;
    int own = (int)arcs->count;
    bool is_root = job_rank() == root;
    MPI_Gather(&own, 1, MPI_INT, counts, 1, MPI_INT, root, MPI_COMM_WORLD);
    int total = 0;
    for (int rank = 0; is_root && rank < ranks; total += counts[rank++])
        offsets[rank] = total;
    struct arcs whole = {0};
    bool has_memory = !is_root || arcs_allocate(&whole, (size_t)total, arcs->weights);
    outcome result = job_agree(has_memory ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        MPI_Gatherv(arcs->keys, own, MPI_UINT64_T, whole.keys, counts, offsets, MPI_UINT64_T, root,
                    MPI_COMM_WORLD);
    if (!result && arcs->weights)
        MPI_Gatherv(arcs->weights, own, MPI_DOUBLE, whole.weights, counts, offsets, MPI_DOUBLE,
                    root, MPI_COMM_WORLD);
    arcs_free(arcs);
    *arcs = whole;
    return result;
}

outcome arcs_deal(const struct edge_list *list, const struct order *order, const int *ranks,
                  struct arcs *segments)
{
    int *counts = calloc(2 * (size_t)job_rank_count(), sizeof *counts);
    outcome result = job_agree(counts ? bucket(list, order, segments) : OUT_OF_MEMORY());
    for (size_t i = 0; !result && job_rank_count() > 1 && i < order->segment_count; i++)
        result = gather(&segments[i], ranks[i], counts);
    free(counts);
    return result;
}
