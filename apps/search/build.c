/* Builds each rank's segments from the edge list, and makes handles of them. */
#include "common/parallel.h"
#include "search/pack.h"
#include "search/search.h"

#include <math.h>
#include <stdlib.h>

enum { WEIGHT_SAMPLES = 1 << 16 };

/* A segment's packed arcs, which stay NULL without memory. */
struct packed {
    void *rows;
    void *columns;
};

struct building {
    struct search *search;
    struct arcs *arcs;
    struct packed *packed;
};

static void *allocate_words(const struct search *search, size_t words)
{
    void *ptr = NULL;
    return covey_allocate(search->runtime, COVEY_HOST, words * sizeof(uint32_t), &ptr) ? NULL : ptr;
}

static void pack_segment(size_t index, const void *context)
{
    const struct building *building = context;
    const struct search *search = building->search;
    struct segment *segment = &search->segments[index];
    struct shape *shape = &segment->shape;
    struct arcs *arcs = &building->arcs[index];
    if (segment->assignment.rank != covey_rank(search->runtime))
        return;
    arcs_drop_parallel(arcs);
    pack_measure(arcs, shape);
    bool pulls = search->algorithm->cpu[STEP_PULL];
    void *rows = allocate_words(search, rows_words(shape));
    void *columns = pulls ? allocate_words(search, columns_words(shape)) : NULL;
    if (!rows || (pulls && !columns))
        return;
    pack_rows(arcs, shape, rows);
    if (pulls)
        pack_columns(arcs, shape, columns);
    building->packed[index] = (struct packed){rows, columns};
    arcs_free(arcs);
}

static covey_status create_words(const struct search *search, const char *name, size_t words,
                                 void *ptr, covey_handle **handle)
{
    return covey_handle_create(
        search->runtime,
        &COVEY_HANDLE(.name = name, .rows = words, .element_size = sizeof(uint32_t), .ptr = ptr),
        handle);
}

static outcome create_handles(const struct search *search, struct segment *segment,
                              const struct packed *packed)
{
    const struct shape *shape = &segment->shape;
    if (segment->assignment.rank != job_rank()) {
        segment->state = covey_placeholder(search->runtime, segment->assignment.rank);
        segment->arcs[STEP_PUSH] = segment->arcs[STEP_PULL] = segment->state;
        return OUTCOME_OK;
    }
    if (!packed->rows)
        return OUT_OF_MEMORY();
    size_t state_words = search->algorithm->state_bytes(shape->vertices) / sizeof(uint32_t);
    covey_status status = covey_handle_create(
        search->runtime,
        &COVEY_HANDLE(.name = "state", .rows = state_words, .element_size = sizeof(uint32_t),
                      .is_counted = search->algorithm->has_counted_state),
        &segment->state);
    if (!status)
        status = create_words(search, "rows", rows_words(shape), packed->rows,
                              &segment->arcs[STEP_PUSH]);
    if (!status && packed->columns)
        status = create_words(search, "columns", columns_words(shape), packed->columns,
                              &segment->arcs[STEP_PULL]);
    return covey_outcome(status);
}

static outcome build_segments(const struct building *building, const struct edge_list *list,
                              const int *ranks)
{
    struct search *search = building->search;
    size_t count = search->order.segment_count;
    outcome result = arcs_deal(list, &search->order, ranks, building->arcs);
    for (size_t i = 0; i < count && !result; i++)
        if (ranks[i] == job_rank() && !arcs_sort(&building->arcs[i], &search->segments[i].shape))
            result = OUT_OF_MEMORY();
    if (!result)
        parallel_for(count, pack_segment, building);
    for (size_t i = 0; i < count; i++) {
        arcs_free(&building->arcs[i]);
        if (!result)
            result = create_handles(search, &search->segments[i], &building->packed[i]);
    }
    if (!result)
        result = covey_outcome(search_create_kernels(search));
    if (!result)
        result = exchange_create(&search->exchange, search->runtime, &search->order, ranks,
                                 search->algorithm->has_distances, (enum pattern)search->pattern);
    return job_agree(result);
}

/* The geometric mean of a sample, which a few huge weights do not sway. */
static double find_typical_weight(const struct edge_list *list)
{
    double own[2] = {0};
    double sums[2] = {0};
    size_t stride = list->count / WEIGHT_SAMPLES + 1;
    for (size_t i = 0; list->weights && i < list->count; i += stride) {
        own[0] += list->weights[i] > 0 ? log(list->weights[i]) : 0;
        own[1] += list->weights[i] > 0;
    }
    /* Ranks must agree to the last bit, which MPI_Allreduce does not promise. */
    MPI_Reduce(own, sums, 2, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    double weight = sums[1] > 0 ? exp(sums[0] / sums[1]) : 1;
    MPI_Bcast(&weight, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return weight;
}

static bool may_use_gpus(const struct search *search, const struct assignment *assignments)
{
    bool has_gpus = covey_worker_count(search->runtime, COVEY_KIND_GPU) > 0;
    MPI_Allreduce(MPI_IN_PLACE, &has_gpus, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    for (size_t i = 0; i < search->order.segment_count; i++)
        if (assignments[i].device != COVEY_HOST || assignments[i].methods[STEP_PUSH] != METHOD_CPU)
            return has_gpus;
    return false;
}

outcome search_build(struct search *search, const struct edge_list *list,
                     const struct assignment *assignments)
{
    const struct order *order = &search->order;
    size_t count = order->segment_count;
    search->typical_weight = find_typical_weight(list);
    search->has_gpus = may_use_gpus(search, assignments);
    search->segments = calloc(count, sizeof *search->segments);
    int *ranks = calloc(count, sizeof *ranks);
    struct building building = {search, calloc(count, sizeof *building.arcs),
                                calloc(count, sizeof *building.packed)};
    bool has_memory = search->segments && ranks && building.arcs && building.packed;
    outcome result = job_agree(has_memory ? OUTCOME_OK : OUT_OF_MEMORY());
    for (size_t i = 0; !result && i < count; i++) {
        ranks[i] = assignments[i].rank;
        search->segments[i].assignment = assignments[i];
        search->segments[i].shape = (struct shape){.first = order->cuts[i],
                                                   .vertices = order->cuts[i + 1] - order->cuts[i],
                                                   .all_vertices = order->covered};
    }
    if (!result)
        result = build_segments(&building, list, ranks);
    if (!result)
        result = search_settle(search);
    free(ranks);
    free(building.arcs);
    free(building.packed);
    return result;
}

void search_free(struct search *search)
{
    exchange_free(&search->exchange);
    order_free(&search->order);
    free(search->segments);
}
