/* Sums a result over the vertices, and counts the edges that leave the reached ones. */
#include "graph/tally.h"
#include "common/arithmetic.h"
#include "graph/marks.h"
#include "graph/ranges.h"

#include <math.h>

struct census {
    const struct edge_list *list;
    const uint32_t *depths; /* Or else the distances. */
    const double *distances;
    marks *reached;      /* A 64th of the distances' size, so that it stays in the cache. */
    struct tally *parts; /* By range: added in order, they round alike on any number of threads. */
    _Atomic uint64_t *traversed;
};

static double distance_of(const struct census *census, size_t vertex)
{
    if (census->distances)
        return census->distances[vertex];
    return census->depths[vertex] == NO_DEPTH ? INFINITY : (double)census->depths[vertex];
}

static void add(struct tally *tally, size_t reached, double farthest, long double sum)
{
    tally->reached += reached;
    tally->max_distance = farthest > tally->max_distance ? farthest : tally->max_distance;
    tally->distance_sum += sum;
}

static size_t sum_vertices(size_t begin, size_t end, const void *context)
{
    const struct census *census = context;
    struct tally part = {0};
    for (size_t first = begin; first < end; first += 64) {
        uint64_t word = 0;
        for (size_t vertex = first; vertex < smaller(first + 64, end); vertex++)
            word |= (uint64_t)(distance_of(census, vertex) < INFINITY) << (vertex - first);
        census->reached[first / 64] = word;
        for (; word; word &= word - 1) {
            double distance = distance_of(census, first + (size_t)__builtin_ctzll(word));
            add(&part, 1, distance, distance);
        }
    }
    census->parts[begin / RANGE_LENGTH] = part;
    return NOT_FOUND;
}

static size_t count_edges(size_t begin, size_t end, const void *context)
{
    const struct census *census = context;
    const struct edge *edges = census->list->edges;
    uint64_t count = 0;
    for (size_t i = begin; i < end; i++)
        count += marks_has(census->reached, edges[i].from);
    *census->traversed += count;
    return NOT_FOUND;
}

static outcome take(struct census census, struct tally *tally)
{
    *tally = (struct tally){0};
    size_t part_count = divide_up(census.list->vertices, RANGE_LENGTH);
    _Atomic uint64_t traversed = 0;
    census.traversed = &traversed;
    census.parts = calloc(part_count, sizeof *census.parts);
    outcome result = job_agree(census.parts ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        result = marks_create(&census.reached, census.list->vertices);
    if (!result) {
        ranges_visit(census.list->vertices, sum_vertices, &census);
        for (const struct tally *part = census.parts; part < census.parts + part_count; part++)
            add(tally, part->reached, part->max_distance, part->distance_sum);
        ranges_visit(census.list->count, count_edges, &census);
        tally->traversed_edges = traversed;
        MPI_Allreduce(MPI_IN_PLACE, &tally->traversed_edges, 1, MPI_UINT64_T, MPI_SUM,
                      MPI_COMM_WORLD);
    }
    free(census.reached);
    free(census.parts);
    return result;
}

outcome tally_depths(const struct edge_list *list, const uint32_t *depths, struct tally *tally)
{
    return take((struct census){.list = list, .depths = depths}, tally);
}

outcome tally_distances(const struct edge_list *list, const double *distances, struct tally *tally)
{
    return take((struct census){.list = list, .distances = distances}, tally);
}
