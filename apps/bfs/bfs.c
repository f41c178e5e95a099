/* Chooses each level's direction, and turns the segments' trees into a result. */
#include "bfs/bfs.h"
#include "bfs/steps.h"
#include "graph/save.h"
#include "graph/verify.h"
#include "search/search.h"

#include <math.h>

/* A pull stops at a vertex's first parent, and so sees about one in this many of the arcs that are
 * left. It also passes over every vertex, for the cost of a fraction of an arc. */
static const double PULL_SAVING = 32;
static const double VERTEX_COST = 0.5;

/* Pulls in a row find ever fewer vertices, and later ones than this are alike. */
enum { LAST_PULL_STAGE = 2 };

static void run(struct search *search, uint32_t source)
{
    double arcs_left = (double)search->order.arcs;
    uint32_t pulls = 0;
    search_step(search, STEP_START, (struct step){.source = source});
    for (uint32_t depth = 1; search->frontier.vertices > 0; depth++) {
        double arcs = (double)search->frontier.arcs;
        arcs_left = fmax(arcs_left - arcs, 0);
        if (arcs * PULL_SAVING > arcs_left + VERTEX_COST * search->order.covered) {
            search_step(search, STEP_PULL, (struct step){.depth = depth, .stage = pulls});
            pulls += pulls < LAST_PULL_STAGE;
        } else {
            search_step(search, STEP_PUSH, (struct step){.depth = depth});
        }
    }
}

static void clear(void *result, size_t vertices, uint32_t source)
{
    uint32_t *parents = memset(result, 0xff, vertices * RESULT_BYTES);
    parents[source] = source;
    parents[vertices + source] = 0;
}

static void unpack(void *result, size_t vertices, const struct order *order,
                   const struct shape *shape, void *state)
{
    uint32_t *parents = result;
    struct tree tree = tree_at(state, shape);
    for (uint32_t i = 0; i < shape->vertices; i++) {
        if (!bitmap_has(tree.reached, i))
            continue;
        uint32_t vertex = order->vertices[shape->first + i];
        parents[vertex] = order->vertices[tree.parents[i]];
        parents[vertices + vertex] = tree_depth(tree, i);
    }
}

/* All ranks but one have all ones. MPICH 4.0 takes the minimum of unsigned values as if signed. */
static void merge(void *result, size_t vertices)
{
    for (size_t half = 0; half < 2; half++)
        MPI_Allreduce(MPI_IN_PLACE, (uint32_t *)result + half * vertices, (int)vertices,
                      MPI_UINT32_T, MPI_BAND, MPI_COMM_WORLD);
}

static const uint32_t *depths_of(const struct edge_list *list, const void *result)
{
    return (const uint32_t *)result + list->vertices;
}

static outcome verify(const struct edge_list *list, uint32_t source, const void *result)
{
    return verify_bfs(list, source, result, depths_of(list, result));
}

static outcome tally(const struct edge_list *list, const void *result, struct tally *figures)
{
    return tally_depths(list, depths_of(list, result), figures);
}

static outcome save(const char *name, const struct edge_list *list, const void *result)
{
    return save_depths(name, list, result, depths_of(list, result));
}

const struct algorithm bfs = {
    .name = "bfs",
    .summary = "Finds each vertex's depth and parent in a breadth-first search of a graph.",
    .state_bytes = tree_bytes,
    .has_counted_state = true,
    .cpu = {bfs_start, bfs_push, bfs_pull},
    .cuda = &bfs_cuda,
    .run = run,
    .clear = clear,
    .unpack = unpack,
    .merge = merge,
    .verify = verify,
    .tally = tally,
    .save = save};
