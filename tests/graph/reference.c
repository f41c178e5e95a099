/* Bellman and Ford's search, on each rank's own copy of the whole graph. */
#include "reference.h"
#include "support.h"

#include <math.h>

static bool relax(const struct result *result, uint32_t from, uint32_t to, double weight)
{
    if (result->distances[from] + weight >= result->distances[to])
        return false;
    result->distances[to] = result->distances[from] + weight;
    result->depths[to] = result->depths[from] + 1;
    result->parents[to] = from;
    return true;
}

struct result reference_search(const struct edge_list *list, uint32_t source)
{
    struct result result = {calloc(list->vertices, sizeof *result.distances),
                            calloc(list->vertices, sizeof *result.parents),
                            calloc(list->vertices, sizeof *result.depths)};
    for (size_t vertex = 0; vertex < list->vertices; vertex++) {
        result.distances[vertex] = vertex == source ? 0 : INFINITY;
        result.parents[vertex] = vertex == source ? source : NO_VERTEX;
        result.depths[vertex] = vertex == source ? 0 : NO_DEPTH;
    }
    struct edge_list whole = gather(list);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < whole.count; i++) {
            struct edge edge = whole.edges[i];
            has_changed |= relax(&result, edge.from, edge.to, whole.weights[i]);
            if (list->is_undirected)
                has_changed |= relax(&result, edge.to, edge.from, whole.weights[i]);
        }
    }
    free_gathered(&whole);
    return result;
}

void result_free(struct result *result)
{
    free(result->distances);
    free(result->parents);
    free(result->depths);
}
