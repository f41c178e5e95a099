/* Cuts a block into a piece for each thread, and appends the pieces' entries to the list. */
#include "graph/share.h"
#include "common/arithmetic.h"
#include "common/job.h"
#include "common/parallel.h"

#include <inttypes.h>
#include <stdlib.h>

/* Less text than this is not worth a thread. */
enum { SMALLEST_PIECE = 1 << 16 };

/* How far ahead to fetch the places of ids, which are scattered in memory. */
enum { ENTRIES_AHEAD = 16 };

struct round {
    struct share *share;
    size_t piece_count;
    size_t first_edge[MOST_PIECES + 1]; /* In the list, by piece. */
};

static void cut(struct round *round, struct span text)
{
    size_t size = larger(span_length(text) / MOST_PIECES + 1, SMALLEST_PIECE);
    while (text.begin < text.end) {
        struct span rest = {text.begin + smaller(size, span_length(text)) - 1, text.end};
        next_line(&rest);
        round->share->pieces[round->piece_count++].text = (struct span){text.begin, rest.begin};
        text = rest;
    }
}

static void add_totals(struct totals *sum, const struct totals *part)
{
    sum->lines += part->lines;
    sum->rows += part->rows;
    sum->entries += part->entries;
    sum->missing_weights += part->missing_weights;
    sum->pointed_weights += part->pointed_weights;
    sum->comma_weights += part->comma_weights;
    sum->numbered_rows += part->numbered_rows;
    sum->path_steps += part->path_steps;
    sum->open_lines += part->open_lines;
    sum->neighbours += part->neighbours;
    sum->asymmetry += part->asymmetry;
}

static struct totals sum_pieces(const struct round *round)
{
    struct totals sum = {0};
    for (size_t i = 0; i < round->piece_count; i++)
        add_totals(&sum, &round->share->pieces[i].totals);
    return sum;
}

static void count_piece(size_t index, const void *context)
{
    piece_count(&((const struct round *)context)->share->pieces[index]);
}

/* Collective. Tells each piece how many lines come before it. */
static void place_pieces(const struct round *round)
{
    parallel_for(round->piece_count, count_piece, round);
    struct totals own = sum_pieces(round);
    struct totals before;
    MPI_Scan(&own, &before, TOTALS_WORDS, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    add_totals(&before, &round->share->totals);
    for (size_t i = round->piece_count; i-- > 0;) {
        struct piece *piece = &round->share->pieces[i];
        piece->line = before.lines -= piece->totals.lines;
        piece->row = before.rows -= piece->totals.rows;
    }
}

static void parse_piece(size_t index, const void *context)
{
    struct share *share = ((const struct round *)context)->share;
    /* A copy, because neighbouring pieces share cache lines. */
    struct piece piece = share->pieces[index];
    piece_parse(&piece, share->layout);
    share->pieces[index] = piece;
}

/* realloc moves the pages of a large array instead of copying them, and spare ones cost nothing. */
static outcome resize(struct share *share, size_t capacity, bool has_weights)
{
    struct edge_list *list = share->list;
    struct edge *edges = realloc(list->edges, capacity * sizeof *edges);
    if (!edges)
        return OUT_OF_MEMORY();
    list->edges = edges;
    share->capacity = capacity;
    if (!has_weights)
        return OUTCOME_OK;
    size_t known = list->weights ? list->count : 0;
    double *weights = realloc(list->weights, capacity * sizeof *weights);
    if (!weights)
        return OUT_OF_MEMORY();
    for (size_t i = known; i < list->count; i++)
        weights[i] = 1;
    list->weights = weights;
    return OUTCOME_OK;
}

static outcome make_room(struct round *round)
{
    struct share *share = round->share;
    bool has_weights = share->list->weights;
    round->first_edge[0] = share->list->count;
    for (size_t i = 0; i < round->piece_count; i++) {
        const struct piece *piece = &share->pieces[i];
        if (piece->result)
            return FAILURE(piece->result, "%s:%" PRIu64 ": %s", share->name, piece->line,
                           piece->message);
        round->first_edge[i + 1] = round->first_edge[i] + piece->totals.entries;
        for (size_t j = 0;
             share->layout->reads_weights && !has_weights && j < piece->totals.entries; j++)
            has_weights = piece->entries[j].weight != 1;
    }
    size_t needed = round->first_edge[round->piece_count];
    return resize(share, needed < share->capacity ? share->capacity : needed + needed / 2 + 1,
                  has_weights);
}

static uint32_t number_of(const struct share *share, uint64_t id)
{
    return share->layout->vertices ? (uint32_t)(id - 1) : id_table_find(&share->ids, id);
}

static void store_piece(size_t index, const void *context)
{
    const struct round *round = context;
    const struct share *share = round->share;
    const struct entry *entry = share->pieces[index].entries;
    size_t end = round->first_edge[index + 1];
    for (size_t i = round->first_edge[index]; i < end; i++, entry++) {
        for (size_t side = 0; side < 2 && i + ENTRIES_AHEAD < end; side++)
            id_table_prefetch(&share->ids, entry[ENTRIES_AHEAD].ends[side]);
        share->list->edges[i] =
            (struct edge){number_of(share, entry->ends[0]), number_of(share, entry->ends[1])};
        if (share->list->weights)
            share->list->weights[i] = entry->weight;
    }
}

/* The threads only looked ids up. Those that were new are added here, by one thread. */
static outcome number_new_ids(const struct round *round, size_t index)
{
    struct share *share = round->share;
    const struct entry *entry = share->pieces[index].entries;
    outcome result = OUTCOME_OK;
    for (size_t i = round->first_edge[index]; !result && i < round->first_edge[index + 1]; i++) {
        struct edge *edge = &share->list->edges[i];
        if (edge->from == NO_VERTEX)
            result = id_table_add(&share->ids, entry->ends[0], &edge->from);
        if (edge->to == NO_VERTEX && !result)
            result = id_table_add(&share->ids, entry->ends[1], &edge->to);
        entry++;
    }
    return result;
}

outcome share_add(struct share *share, struct span text)
{
    struct round round = {.share = share};
    cut(&round, text);
    place_pieces(&round);
    parallel_for(round.piece_count, parse_piece, &round);
    outcome result = make_room(&round);
    if (!result) {
        parallel_for(round.piece_count, store_piece, &round);
        share->list->count = round.first_edge[round.piece_count];
    }
    for (size_t i = 0; !result && i < round.piece_count; i++)
        result = number_new_ids(&round, i);
    result = job_agree(result);
    struct totals added = sum_pieces(&round);
    MPI_Allreduce(MPI_IN_PLACE, &added, TOTALS_WORDS, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    add_totals(&share->totals, &added);
    return result;
}

outcome share_finish(struct share *share)
{
    int has_weights = share->list->weights != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &has_weights, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    share->list->total = share->totals.entries;
    return job_agree(resize(share, share->list->count + 1, has_weights));
}

void share_free(struct share *share)
{
    id_table_free(&share->ids);
    for (size_t i = 0; i < MOST_PIECES; i++)
        free(share->pieces[i].entries);
}
