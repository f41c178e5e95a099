/* Generates each edge from its index alone. Edges are independent draws, so their order is already
 * as random as the specification's shuffle would make it. */
#include "graph/kronecker.h"
#include "common/arithmetic.h"
#include "common/job.h"
#include "common/progress.h"
#include "common/random.h"
#include "graph/ranges.h"

#include <stdio.h>
#include <stdlib.h>

enum { EDGE_FACTOR = 16, LARGEST_SCALE = 30, LARGEST_INTEGER_WEIGHT = 255, LABEL_ROUNDS = 3 };

static const uint64_t quadrant_seed = 0x6b726f6e65636b65U;
static const uint64_t label_seed = 0x1d8e4e27c47d124fU;
static const uint64_t weight_seed = 0xa0761d6478bd642fU;

/* Where quadrants A, B and C end among 32-bit numbers: 0.57, 0.19 and 0.19 of them. */
static const uint32_t end_of_a = (uint32_t)(0.57 * 0x1p32);
static const uint32_t end_of_b = (uint32_t)(0.76 * 0x1p32);
static const uint32_t end_of_c = (uint32_t)(0.95 * 0x1p32);

struct generator {
    unsigned scale;
    bool has_integer_weights;
    uint64_t first_index;
    const struct edge_list *list;
};

/* Edges made together, a level at a time, so that the compiler can use vector instructions. */
enum { BATCH = 256 };

struct batch {
    uint32_t from[BATCH];
    uint32_t to[BATCH];
    uint32_t draws[2][BATCH]; /* For an even level and the next. */
};

static void draw(struct batch *batch, uint64_t first_index, unsigned level)
{
    for (size_t i = 0; i < BATCH; i++) {
        uint64_t bits =
            random_bits(quadrant_seed, (first_index + i) * (LARGEST_SCALE / 2) + level / 2);
        batch->draws[0][i] = (uint32_t)bits;
        batch->draws[1][i] = (uint32_t)(bits >> 32);
    }
}

static void descend(struct batch *batch, unsigned level)
{
    for (size_t i = 0; i < BATCH; i++) {
        uint32_t bits = batch->draws[level % 2][i];
        uint32_t is_low = bits >= end_of_b;
        uint32_t is_right = (uint32_t)(bits >= end_of_a) ^ is_low ^ (uint32_t)(bits >= end_of_c);
        batch->from[i] = batch->from[i] * 2 + is_low;
        batch->to[i] = batch->to[i] * 2 + is_right;
    }
}

/* A permutation of the numbers of `scale` bits, since each step can be undone. */
static uint32_t relabel(uint32_t vertex, unsigned scale)
{
    uint32_t mask = ((uint32_t)1 << scale) - 1;
    for (uint64_t round = 0; round < LABEL_ROUNDS; round++) {
        uint64_t key = random_bits(label_seed, round);
        vertex = (vertex * ((uint32_t)key | 1) + (uint32_t)(key >> 32)) & mask;
        vertex ^= vertex >> (scale + 1) / 2;
    }
    return vertex;
}

static void generate_batch(uint64_t first_index, unsigned scale, struct edge *edges, size_t count)
{
    struct batch batch = {0};
    for (unsigned level = 0; level < scale; level++) {
        if (level % 2 == 0)
            draw(&batch, first_index, level);
        descend(&batch, level);
    }
    for (size_t i = 0; i < count; i++)
        edges[i] = (struct edge){relabel(batch.from[i], scale), relabel(batch.to[i], scale)};
}

static double weight_at(uint64_t index, bool is_integer)
{
    uint64_t bits = random_bits(weight_seed, index);
    return is_integer ? (double)(1 + bits % LARGEST_INTEGER_WEIGHT)
                      : (double)(bits >> 40) * 0x1p-24;
}

static size_t generate_range(size_t begin, size_t end, const void *context)
{
    const struct generator generator = *(const struct generator *)context;
    const struct edge_list *list = generator.list;
    for (size_t i = begin; i < end; i += BATCH)
        generate_batch(generator.first_index + i, generator.scale, &list->edges[i],
                       smaller(BATCH, end - i));
    for (size_t i = begin; list->weights && i < end; i++)
        list->weights[i] = weight_at(generator.first_index + i, generator.has_integer_weights);
    return NOT_FOUND;
}

static uint64_t first_index_of(int rank, uint64_t total)
{
    return total * (uint64_t)rank / (uint64_t)job_rank_count();
}

outcome kronecker_generate(const struct graph_flags *flags, struct graph_needs needs,
                           struct edge_list *list)
{
    if (flags->kronecker > LARGEST_SCALE)
        return FAILURE(OUTCOME_USAGE, "--kronecker takes a scale from 1 to %d, not %zu",
                       LARGEST_SCALE, flags->kronecker);
    list->vertices = (size_t)1 << flags->kronecker;
    list->total = (uint64_t)EDGE_FACTOR * list->vertices;
    list->is_undirected = true;
    struct generator generator = {.scale = (unsigned)flags->kronecker,
                                  .has_integer_weights = flags->weights == WEIGHTS_INTEGER,
                                  .first_index = first_index_of(job_rank(), list->total),
                                  .list = list};
    size_t count = first_index_of(job_rank() + 1, list->total) - generator.first_index;

    char what[40];
    snprintf(what, sizeof what, "Kronecker scale %u", generator.scale);
    edge_list_describe(list, "%s", what);
    outcome result = job_check_memory(graph_bytes(needs, list->vertices, count), what);
    if (result)
        return result;
    list->edges = malloc((count + 1) * sizeof *list->edges);
    if (needs.weights)
        list->weights = malloc((count + 1) * sizeof *list->weights);
    if (!list->edges || (needs.weights && !list->weights))
        return job_agree(OUT_OF_MEMORY());
    progress_show("generating");
    list->count = count;
    ranges_visit(count, generate_range, &generator);
    return job_agree(OUTCOME_OK);
}
