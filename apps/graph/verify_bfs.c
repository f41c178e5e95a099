/* Graph500's five rules for a breadth-first search, as they apply to directed graphs too:
 *
 * 1. The parents form a tree from the source, without cycles. This follows from rule 2, since depth
 *    falls along parents and only the source may lack one.
 * 2. A vertex is one level deeper than its parent.
 * 3. No edge goes more than one level down.
 * 4. No edge goes from a reached vertex to one that is not, so the tree spans all it can.
 * 5. The graph has an edge to each vertex from its parent. */
#include "graph/audit.h"
#include "graph/marks.h"
#include "graph/ranges.h"
#include "graph/verify.h"

struct tree {
    const struct edge_list *list;
    uint32_t source;
    const uint32_t *parents;
    const uint32_t *depths;
    marks *has_parent_edge;
};

static const char *objection_to(const struct tree *tree, size_t vertex)
{
    uint32_t parent = tree->parents[vertex];
    uint32_t depth = tree->depths[vertex];
    if (vertex == tree->source)
        return parent == vertex && depth == 0 ? NULL
                                              : "is the source, but not its own parent at depth 0";
    if ((parent == NO_VERTEX) != (depth == NO_DEPTH))
        return "has only one of a parent and a depth";
    if (parent == NO_VERTEX)
        return NULL;
    if (parent >= tree->list->vertices)
        return "has a parent that is not a vertex";
    if ((uint64_t)tree->depths[parent] + 1 != depth)
        return "is not one level deeper than its parent";
    return marks_has(tree->has_parent_edge, vertex) ? NULL : "has no edge from its parent";
}

static size_t find_wrong_vertex(size_t begin, size_t end, const void *context)
{
    for (size_t vertex = begin; vertex < end; vertex++)
        if (objection_to(context, vertex))
            return vertex;
    return NOT_FOUND;
}

/* An undirected edge is checked from its shallower end. Without branches, which would be taken at
 * random. */
static struct edge downwards(const struct tree *tree, struct edge edge)
{
    bool turns = tree->list->is_undirected & (tree->depths[edge.from] > tree->depths[edge.to]);
    uint32_t change = (edge.from ^ edge.to) & -(uint32_t)turns;
    return (struct edge){edge.from ^ change, edge.to ^ change};
}

static size_t find_wrong_edge(size_t begin, size_t end, const void *context)
{
    const struct tree tree = *(const struct tree *)context;
    const struct edge *edges = tree.list->edges;
    for (size_t i = begin; i < end; i++) {
        if (i + FETCH_AHEAD < end) {
            struct edge later = edges[i + FETCH_AHEAD];
            __builtin_prefetch(&tree.depths[later.from]);
            __builtin_prefetch(&tree.depths[later.to]);
            __builtin_prefetch(&tree.parents[later.from]);
            __builtin_prefetch(&tree.parents[later.to]);
        }
        struct edge edge = downwards(&tree, edges[i]);
        /* NO_DEPTH is deeper than any depth, which makes this rule 4 as well as rule 3. */
        if (tree.depths[edge.to] > (uint64_t)tree.depths[edge.from] + 1)
            return i;
        if (tree.parents[edge.to] == edge.from)
            marks_set(tree.has_parent_edge, edge.to);
    }
    return NOT_FOUND;
}

static outcome check_edges(const struct tree *tree)
{
    size_t wrong = ranges_visit(tree->list->count, find_wrong_edge, tree);
    if (wrong == NOT_FOUND)
        return OUTCOME_OK;
    struct edge edge = downwards(tree, tree->list->edges[wrong]);
    uint64_t from = edge_list_id(tree->list, edge.from);
    uint64_t to = edge_list_id(tree->list, edge.to);
    if (tree->depths[edge.to] == NO_DEPTH)
        return WRONG("vertex %" PRIu64 " was not reached, but has an edge from %" PRIu64
                     ", which was",
                     to, from);
    return WRONG("the edge from %" PRIu64 " to %" PRIu64 " skips a level: from depth %u to %u",
                 from, to, tree->depths[edge.from], tree->depths[edge.to]);
}

static outcome check_vertices(const struct tree *tree)
{
    marks_unite(tree->has_parent_edge, tree->list->vertices);
    size_t wrong = ranges_visit(tree->list->vertices, find_wrong_vertex, tree);
    if (wrong == NOT_FOUND)
        return OUTCOME_OK;
    return WRONG("vertex %" PRIu64 " %s", edge_list_id(tree->list, (uint32_t)wrong),
                 objection_to(tree, wrong));
}

outcome verify_bfs(const struct edge_list *list, uint32_t source, const uint32_t *parents,
                   const uint32_t *depths)
{
    struct tree tree = {.list = list, .source = source, .parents = parents, .depths = depths};
    outcome result = audit_copies(parents, list->vertices * sizeof *parents, "parents");
    if (!result)
        result = audit_copies(depths, list->vertices * sizeof *depths, "depths");
    if (!result)
        result = marks_create(&tree.has_parent_edge, list->vertices);
    if (!result)
        result = job_agree(check_edges(&tree));
    if (!result)
        result = job_agree(check_vertices(&tree));
    free(tree.has_parent_edge);
    return result;
}
