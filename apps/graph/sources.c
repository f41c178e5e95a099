/* Looks up --source, or draws sources. */
#include "graph/sources.h"
#include "common/random.h"
#include "graph/marks.h"
#include "graph/ranges.h"

#include <inttypes.h>

static const uint64_t source_seed = 0xe7037ed1a0b428dbU;

struct candidates {
    const struct edge_list *list;
    marks *has_edge;
};

static size_t mark_range(size_t begin, size_t end, const void *context)
{
    const struct candidates *candidates = context;
    const struct edge_list *list = candidates->list;
    for (size_t i = begin; i < end; i++) {
        struct edge edge = list->edges[i];
        if (edge.from == edge.to)
            continue;
        marks_set(candidates->has_edge, edge.from);
        if (list->is_undirected)
            marks_set(candidates->has_edge, edge.to);
    }
    return NOT_FOUND;
}

/* Each candidate draws a lot by its id, and the lowest lots win. So a saved graph keeps its
 * sources, though an edge list leaves out the vertices that have no edges. */
static void draw(const struct candidates *candidates, struct sources *sources)
{
    uint64_t lots[MOST_SOURCES] = {0};
    for (uint32_t vertex = 0; vertex < candidates->list->vertices; vertex++) {
        uint64_t lot = random_bits(source_seed, edge_list_id(candidates->list, vertex));
        bool is_full = sources->count == MOST_SOURCES;
        if ((is_full && lot > lots[MOST_SOURCES - 1]) || !marks_has(candidates->has_edge, vertex))
            continue;
        size_t place = is_full ? MOST_SOURCES - 1 : sources->count++;
        for (; place > 0 && lots[place - 1] > lot; place--) {
            lots[place] = lots[place - 1];
            sources->vertices[place] = sources->vertices[place - 1];
        }
        lots[place] = lot;
        sources->vertices[place] = vertex;
    }
}

static const char *graph_name(const struct graph_flags *flags)
{
    return flags->graph ? flags->graph : "the Kronecker graph";
}

static outcome look_up(const struct graph_flags *flags, const struct edge_list *list,
                       struct sources *sources)
{
    uint64_t id = 0;
    outcome result = graph_flag_number("source", flags->source, &id);
    if (result)
        return result;
    *sources = (struct sources){.count = 1, .vertices = {edge_list_vertex(list, id)}};
    if (sources->vertices[0] != NO_VERTEX)
        return OUTCOME_OK;
    return FAILURE(OUTCOME_USAGE,
                   "--source %" PRIu64 " is not a vertex of %s, whose ids go from %" PRIu64
                   " to %" PRIu64 "%s",
                   id, graph_name(flags), edge_list_id(list, 0),
                   edge_list_id(list, (uint32_t)list->vertices - 1), list->ids ? " with gaps" : "");
}

outcome sources_choose(const struct graph_flags *flags, const struct edge_list *list,
                       struct sources *sources)
{
    *sources = (struct sources){0};
    if (flags->source)
        return look_up(flags, list, sources);
    struct candidates candidates = {.list = list};
    outcome result = marks_create(&candidates.has_edge, list->vertices);
    if (!result) {
        ranges_visit(list->count, mark_range, &candidates);
        marks_unite(candidates.has_edge, list->vertices);
        draw(&candidates, sources);
    }
    free(candidates.has_edge);
    if (!result && sources->count == 0)
        return FAILURE(OUTCOME_USAGE, "%s has no edge between two vertices: give --source",
                       graph_name(flags));
    return result;
}
