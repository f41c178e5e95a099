/* Moves the horizon out, and turns the segments' distances into a result. Any horizons give the
 * same distances: too far ones waste arcs, and too near ones rounds. */
#include "sssp/sssp.h"
#include "graph/save.h"
#include "graph/verify.h"
#include "search/search.h"
#include "sssp/steps.h"

#include <math.h>

/* What a round costs beside its work, in arcs. A GPU does far more while it is waited for. */
static const double CPU_ROUND_COST = 500;
static const double GPU_ROUND_COST = 2e5;

/* At the narrowest, about this many of a vertex's arcs stay within the horizon. */
static const double NEAR_ARCS = 4;

/* A phase's width is left alone while its work is between these multiples of its overhead. */
static const double LEAST_WORK = 2;
static const double MOST_WORK = 16;

/* A phase ends in ever smaller frontiers. Below this share of its work, the next one joins in. */
static const double TAIL_SHARE = 1.0 / 8;

/* From one advance of the horizon to the next. Work is in arcs. */
struct phase {
    double width;
    double work;
    double overhead; /* Of its rounds, and of looking at the vertices that wait. */
};

static double next_width(const struct phase *phase, double narrowest)
{
    if (phase->work < LEAST_WORK * phase->overhead)
        return 2 * phase->width;
    if (phase->work > MOST_WORK * phase->overhead)
        return fmax(phase->width / 2, narrowest);
    return phase->width;
}

static void run(struct search *search, uint32_t source)
{
    const struct summary *frontier = &search->frontier;
    double round_cost = search->has_gpus ? GPU_ROUND_COST : CPU_ROUND_COST;
    double narrowest = NEAR_ARCS * search->typical_weight / fmax(search->order.branching, 1);
    struct phase phase = {.width = narrowest};
    double horizon = narrowest;
    double nearest = INFINITY;
    search_step(search, STEP_START, (struct step){.source = source});
    while (frontier->vertices > 0 || nearest < INFINITY) {
        double arcs = (double)frontier->arcs;
        phase.work += arcs;
        bool advances = nearest < INFINITY && arcs <= TAIL_SHARE * phase.work;
        if (advances) {
            phase = (struct phase){.width = next_width(&phase, narrowest)};
            horizon = fmax(horizon, nearest) + phase.width;
            nearest = INFINITY;
        }
        uint32_t stage = advances ? STAGE_ADVANCE : STAGE_RELAX;
        search_step(search, STEP_PUSH, (struct step){.stage = stage, .horizon = horizon});
        nearest = fmin(nearest, frontier->nearest);
        phase.overhead += round_cost + (double)frontier->waiting;
    }
}

static void clear(void *result, size_t vertices, uint32_t source)
{
    double *distances = result;
    for (size_t i = 0; i < vertices; i++)
        distances[i] = INFINITY;
    distances[source] = 0;
}

static void unpack(void *result, size_t vertices, const struct order *order,
                   const struct shape *shape, void *state)
{
    double *distances = result;
    struct paths paths = paths_at(state, shape);
    for (uint32_t i = 0; i < shape->vertices && shape->first + i < vertices; i++)
        distances[order->vertices[shape->first + i]] = paths.distances[i];
}

static void merge(void *result, size_t vertices)
{
    MPI_Allreduce(MPI_IN_PLACE, result, (int)vertices, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
}

static outcome verify(const struct edge_list *list, uint32_t source, const void *result)
{
    return verify_sssp(list, source, result);
}

static outcome tally(const struct edge_list *list, const void *result, struct tally *figures)
{
    return tally_distances(list, result, figures);
}

static outcome save(const char *name, const struct edge_list *list, const void *result)
{
    return save_distances(name, list, result);
}

const struct algorithm sssp = {.name = "sssp",
                               .summary = "Finds each vertex's distance from a source in a graph.",
                               .has_distances = true,
                               .state_bytes = paths_bytes,
                               .cpu = {sssp_start, sssp_push},
                               .cuda = &sssp_cuda,
                               .run = run,
                               .clear = clear,
                               .unpack = unpack,
                               .merge = merge,
                               .verify = verify,
                               .tally = tally,
                               .save = save};
