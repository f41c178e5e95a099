/* Distances are right if the source is at 0, no edge gives a shorter way, and each one is the
 * length of a path: the source reaches its vertex along tight edges, where d[from] + weight ==
 * d[to].
 *
 * A tight edge from a nearer vertex proves a distance, by induction on distance. That leaves the
 * level edges, tight between equal distances, whose cycles could vouch for themselves. They prove
 * only what they lead to from a vertex that is already proven. */
#include "common/arithmetic.h"
#include "graph/audit.h"
#include "graph/ranges.h"
#include "graph/spread.h"
#include "graph/verify.h"

#include <math.h>

struct paths {
    const struct edge_list *list;
    const double *distances;
    marks *proven;
    size_t *level_edges; /* How many each range of the list has. */
};

/* An undirected edge is checked from its nearer end. Without branches, which would be taken at
 * random. */
static struct edge outwards(const struct paths *paths, struct edge edge)
{
    const double *distances = paths->distances;
    bool turns = paths->list->is_undirected & (distances[edge.from] > distances[edge.to]);
    uint32_t change = (edge.from ^ edge.to) & -(uint32_t)turns;
    return (struct edge){edge.from ^ change, edge.to ^ change};
}

static bool is_level(const struct paths *paths, size_t index)
{
    struct edge edge = paths->list->edges[index];
    double distance = paths->distances[edge.from];
    return distance == paths->distances[edge.to] && distance < INFINITY &&
           distance + edge_list_weight(paths->list, index) == distance;
}

static size_t find_shortcut(size_t begin, size_t end, const void *context)
{
    const struct paths paths = *(const struct paths *)context;
    const struct edge *edges = paths.list->edges;
    size_t level_edges = 0;
    for (size_t i = begin; i < end; i++) {
        if (i + FETCH_AHEAD < end) {
            __builtin_prefetch(&paths.distances[edges[i + FETCH_AHEAD].from]);
            __builtin_prefetch(&paths.distances[edges[i + FETCH_AHEAD].to]);
        }
        struct edge edge = outwards(&paths, edges[i]);
        double through = paths.distances[edge.from] + edge_list_weight(paths.list, i);
        if (!islessequal(through, paths.distances[edge.to]))
            continue;
        if (through < paths.distances[edge.to])
            return i;
        if (paths.distances[edge.from] < through)
            marks_set(paths.proven, edge.to);
        else
            level_edges += is_level(&paths, i);
    }
    paths.level_edges[begin / RANGE_LENGTH] = level_edges;
    return NOT_FOUND;
}

static outcome check_edges(const struct paths *paths)
{
    const struct edge_list *list = paths->list;
    size_t wrong = ranges_visit(list->count, find_shortcut, paths);
    if (wrong == NOT_FOUND)
        return OUTCOME_OK;
    struct edge edge = outwards(paths, list->edges[wrong]);
    return WRONG("vertex %" PRIu64 " is at %.17g, but the edge from %" PRIu64 " gives %.17g",
                 edge_list_id(list, edge.to), paths->distances[edge.to],
                 edge_list_id(list, edge.from),
                 paths->distances[edge.from] + edge_list_weight(list, wrong));
}

/* The least of any negative distances is found here, as is NaN: no tight edge proves them. */
static size_t find_unproven(size_t begin, size_t end, const void *context)
{
    const struct paths *paths = context;
    for (size_t vertex = begin; vertex < end; vertex++)
        if ((paths->distances[vertex] != INFINITY) & !marks_has(paths->proven, vertex))
            return vertex;
    return NOT_FOUND;
}

/* Lists the directions of level edges that lead to unproven vertices, and returns their number. */
static size_t list_level_arcs(const struct paths *paths, struct edge *arcs)
{
    const struct edge_list *list = paths->list;
    size_t count = 0;
    for (size_t begin = 0; begin < list->count; begin += RANGE_LENGTH) {
        if (paths->level_edges[begin / RANGE_LENGTH] == 0)
            continue;
        for (size_t i = begin; i < smaller(begin + RANGE_LENGTH, list->count); i++) {
            struct edge edge = list->edges[i];
            if (!is_level(paths, i))
                continue;
            if (!marks_has(paths->proven, edge.to))
                arcs[count++] = edge;
            if (list->is_undirected && !marks_has(paths->proven, edge.from))
                arcs[count++] = (struct edge){edge.to, edge.from};
        }
    }
    return count;
}

static outcome follow_level_edges(const struct paths *paths)
{
    size_t most = 0;
    for (size_t i = 0; i < divide_up(paths->list->count, RANGE_LENGTH); i++)
        most += paths->level_edges[i] * (paths->list->is_undirected ? 2 : 1);
    struct edge *arcs = malloc((most + 1) * sizeof *arcs);
    outcome result = job_agree(arcs ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        result =
            spread_marks(paths->proven, paths->list->vertices, arcs, list_level_arcs(paths, arcs));
    free(arcs);
    return result;
}

static outcome check_vertices(const struct paths *paths, uint32_t source)
{
    const struct edge_list *list = paths->list;
    marks_set(paths->proven, source);
    marks_unite(paths->proven, list->vertices);
    if (ranges_visit(list->vertices, find_unproven, paths) == NOT_FOUND)
        return OUTCOME_OK;
    outcome result = follow_level_edges(paths);
    size_t wrong = result ? NOT_FOUND : ranges_visit(list->vertices, find_unproven, paths);
    if (wrong == NOT_FOUND)
        return result;
    return WRONG("vertex %" PRIu64 " is at %.17g, but no path from the source has that length",
                 edge_list_id(list, (uint32_t)wrong), paths->distances[wrong]);
}

outcome verify_sssp(const struct edge_list *list, uint32_t source, const double *distances)
{
    outcome result = audit_copies(distances, list->vertices * sizeof *distances, "distances");
    if (result)
        return result;
    if (distances[source] != 0)
        return WRONG("the source is at %.17g, not 0", distances[source]);
    struct paths paths = {.list = list, .distances = distances};
    paths.level_edges = calloc(list->count / RANGE_LENGTH + 1, sizeof *paths.level_edges);
    result = job_agree(paths.level_edges ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        result = marks_create(&paths.proven, list->vertices);
    if (!result)
        result = job_agree(check_edges(&paths));
    if (!result)
        result = check_vertices(&paths, source);
    free(paths.proven);
    free(paths.level_edges);
    return result;
}
