/* Moves the horizon out, and turns the segments' distances into a result. Any horizons give the
 * same distances: too far ones waste arcs, and too near ones rounds. */
#include "sssp/sssp.h"
#include "graph/save.h"
#include "graph/verify.h"
#include "search/search.h"
#include "sssp/steps.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static double K(const char *n, double d) { return getenv(n) ? atof(getenv(n)) : d; }

/* From one advance of the horizon to the next. Work is in arcs. */
struct phase {
    double width;
    double work;
    double overhead; /* Of its rounds, and of looking at the vertices that wait. */
};

static double next_width(const struct phase *phase, double narrowest)
{
    if (phase->work < K("G", 2) * phase->overhead)
        return 2 * phase->width;
    return phase->work > K("H", 16) * phase->overhead ? fmax(phase->width / 2, narrowest) : phase->width;
}

static void run(struct search *search, uint32_t source)
{
    const struct summary *frontier = &search->frontier;
    double round_cost = search->has_gpus ? K("RG", 2e5) : K("R", 500);
    double narrowest = K("C", 8) * search->typical_weight / fmax(search->order.branching, 1);
    struct phase phase = {.width = narrowest};
    double horizon = narrowest;
    double nearest = INFINITY;
    double tail = K("T", 8), all = 0;
    bool log = getenv("L");
    search_step(search, STEP_START, (struct step){.source = source});
    while (frontier->vertices > 0 || nearest < INFINITY) {
        double arcs = (double)frontier->arcs;
        all += arcs;
        phase.work += arcs;
        bool advances = nearest < INFINITY && arcs * tail <= phase.work;
        if (advances) {
            if (log) fprintf(stderr, "round %zu h %g w %g work %g over %g\n", search->rounds, horizon, phase.width, phase.work, phase.overhead);
            phase = (struct phase){.width = next_width(&phase, narrowest)};
            horizon = fmax(horizon, nearest) + phase.width;
            nearest = INFINITY;
        }
        search_step(search, STEP_PUSH,
                    (struct step){.stage = advances ? STAGE_ADVANCE : STAGE_RELAX, .horizon = horizon});
        nearest = fmin(nearest, frontier->nearest);
        phase.overhead += round_cost + (double)frontier->waiting;
    }
    if (getenv("W")) fprintf(stderr, "%.2f/%zu ", all / (double)search->order.arcs, search->rounds);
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
