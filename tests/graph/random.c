/* Draws the graphs that random.h describes. */
#include "random.h"
#include "support.h"

#include <math.h>

enum form { SPARSE, SKEWED, ROAD, STARS, FORM_COUNT };
enum weights { ONES, SMALL_WHOLE, MOSTLY_ZERO, FLOATS, DOUBLES, FAR_APART, WEIGHTS_COUNT };

static struct edge random_edge(uint64_t *state, enum form form, uint32_t vertices)
{
    uint32_t from = random_next(state, vertices);
    uint32_t to = random_next(state, vertices);
    if (form == SKEWED)
        return (struct edge){random_next(state, from + 1) * from / vertices, to * to / vertices};
    if (form == ROAD)
        return (struct edge){from, (from + vertices + to % 9 - 3) % vertices};
    /* Their degrees make the first two vertices hubs. */
    if (form == STARS && random_next(state, 4))
        return to % 3 ? (struct edge){from % 2, to} : (struct edge){to, from % 2};
    return (struct edge){from, to};
}

static double random_weight(uint64_t *state, enum weights weights)
{
    double whole = random_next(state, 1 << 20);
    switch (weights) {
    case SMALL_WHOLE:
        return fmod(whole, 255) + 1;
    case MOSTLY_ZERO:
        return fmod(whole, 3) == 0;
    case FLOATS:
        return whole / (1 << 20);
    case DOUBLES:
        return whole / 1e3;
    default:
        return ldexp(whole, (int)random_next(state, 400) - 200);
    }
}

static uint32_t random_size(uint64_t *state, enum form form)
{
    if (form == STARS)
        return 5000;
    /* So that a segment's sets of vertices have several words on each of their levels. */
    if (form == SPARSE && random_next(state, 2))
        return 150000;
    return 3 + random_next(state, random_next(state, 4) ? 1500 : 70);
}

struct edge_list random_list(uint64_t *state, bool has_weights)
{
    enum form form = random_next(state, FORM_COUNT);
    enum weights weights = has_weights ? random_next(state, WEIGHTS_COUNT) : ONES;
    uint32_t vertices = random_size(state, form);
    size_t total = vertices * (size_t)(form == SPARSE ? 1 + random_next(state, 3) : 5);
    struct edge_list list = {.vertices = vertices,
                             .total = total,
                             .edges = calloc(total, sizeof *list.edges),
                             .weights = weights == ONES ? NULL : calloc(total, sizeof(double)),
                             .is_undirected = random_next(state, 2)};
    for (size_t i = 0; i < total; i++) {
        list.edges[list.count] = random_edge(state, form, vertices);
        if (list.weights)
            list.weights[list.count] = random_weight(state, weights);
        list.count += (int)random_next(state, (size_t)job_rank_count()) == job_rank();
    }
    return list;
}
