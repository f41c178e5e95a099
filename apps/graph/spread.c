/* Each rank follows its own arcs as far as they go, and then the ranks exchange what they marked.
 * A long path could change ranks at every step, so arcs that are few enough are first given to all:
 * one round is then enough. */
#include "graph/spread.h"

#include <limits.h>

/* As in a grid. Up to this many, a copy of all arcs is like a few more arrays of vertices. */
enum { COPIED_ARCS_PER_VERTEX = 4 };

struct spread {
    marks *reached;
    struct edge *arcs; /* Sorted by `from`. */
    size_t count;
    uint32_t *queue; /* Vertices that this rank marked, and has not told the others of. */
    size_t length;
    uint32_t *news; /* What all ranks marked in the last round. */
    int *counts;    /* By rank, for MPI. */
    int *offsets;
};

static int compare_from(const void *first, const void *second)
{
    uint32_t a = ((const struct edge *)first)->from;
    uint32_t b = ((const struct edge *)second)->from;
    return (a > b) - (a < b);
}

static void follow(struct spread *spread, uint32_t vertex)
{
    size_t low = 0;
    for (size_t high = spread->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (spread->arcs[middle].from < vertex)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < spread->count && spread->arcs[low].from == vertex; low++) {
        uint32_t to = spread->arcs[low].to;
        if (!marks_has(spread->reached, to))
            spread->queue[spread->length++] = to;
        marks_set(spread->reached, to);
    }
}

static void follow_queue(struct spread *spread, size_t next)
{
    for (; next < spread->length; next++)
        follow(spread, spread->queue[next]);
}

/* Collective. Fills `counts` and `offsets`, and returns the total. */
static size_t lay_out(const struct spread *spread, size_t own)
{
    int count = (int)own;
    MPI_Allgather(&count, 1, MPI_INT, spread->counts, 1, MPI_INT, MPI_COMM_WORLD);
    size_t total = 0;
    for (int rank = 0; rank < job_rank_count(); rank++) {
        spread->offsets[rank] = (int)total;
        total += (size_t)spread->counts[rank];
    }
    return total;
}

/* Collective. Tells the others of the queue and follows theirs. Returns whether any had one. */
static bool exchange(struct spread *spread, size_t vertices)
{
    /* Ranks can mark the same vertex, so each tells no more than its part of `news` holds. */
    size_t most = vertices / (size_t)job_rank_count() + 1;
    size_t told = spread->length < most ? spread->length : most;
    size_t total = lay_out(spread, told);
    spread->length -= told;
    MPI_Allgatherv(spread->queue + spread->length, (int)told, MPI_UINT32_T, spread->news,
                   spread->counts, spread->offsets, MPI_UINT32_T, MPI_COMM_WORLD);
    size_t next = spread->length;
    for (size_t i = 0; i < total; i++) {
        if (marks_has(spread->reached, spread->news[i]))
            continue;
        marks_set(spread->reached, spread->news[i]);
        follow(spread, spread->news[i]);
    }
    follow_queue(spread, next);
    return total > 0;
}

static void run(struct spread *spread, size_t vertices, struct edge *copies)
{
    if (copies) {
        size_t total = lay_out(spread, spread->count);
        MPI_Allgatherv(spread->arcs, (int)spread->count, MPI_UINT64_T, copies, spread->counts,
                       spread->offsets, MPI_UINT64_T, MPI_COMM_WORLD);
        spread->arcs = copies;
        spread->count = total;
    }
    qsort(spread->arcs, spread->count, sizeof *spread->arcs, compare_from);
    for (size_t i = 0; i < spread->count; i++) {
        uint32_t from = spread->arcs[i].from;
        if ((i == 0 || from != spread->arcs[i - 1].from) && marks_has(spread->reached, from))
            follow(spread, from);
    }
    follow_queue(spread, 0);
    while (!copies && exchange(spread, vertices))
        continue;
}

outcome spread_marks(marks *reached, size_t vertices, struct edge *arcs, size_t count)
{
    size_t ranks = (size_t)job_rank_count();
    uint64_t total = count;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    bool are_few = total <= COPIED_ARCS_PER_VERTEX * vertices && total <= INT_MAX;
    struct edge *copies = are_few ? malloc((total + 1) * sizeof *copies) : NULL;
    struct spread spread = {.reached = reached,
                            .arcs = arcs,
                            .count = count,
                            .queue = malloc(vertices * sizeof *spread.queue),
                            .news = malloc((vertices + ranks) * sizeof *spread.news),
                            .counts = malloc(ranks * sizeof *spread.counts),
                            .offsets = malloc(ranks * sizeof *spread.offsets)};
    bool has_memory =
        (copies || !are_few) && spread.queue && spread.news && spread.counts && spread.offsets;
    outcome result = job_agree(has_memory ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        run(&spread, vertices, copies);
    free(spread.offsets);
    free(spread.counts);
    free(spread.news);
    free(spread.queue);
    free(copies);
    return result;
}
