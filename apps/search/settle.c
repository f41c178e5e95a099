/* How many segments there are, and their first places. No single step would repay copying its
 * segment to a GPU, so a policy would never do it, though the steps of all searches together repay
 * it well. */
#include "common/arithmetic.h"
#include "search/search.h"

#include <stdlib.h>

/* More segments balance better, but each looks at the whole frontier and costs a GPU launches. */
enum { SEGMENTS_PER_CORE = 2, SEGMENTS_PER_GPU = 4, MOST_SEGMENTS_PER_RANK = 64 };

/* What segments take, roughly, before they are built. */
static const double BYTES_PER_ARC = 9;
static const double BYTES_PER_VERTEX = 32;

/* Less what its pool keeps free. */
static double usable(size_t pool)
{
    return 0.9 * (double)pool;
}

static size_t gpu_pool(const covey_runtime *runtime, int gpu)
{
    int cores = covey_worker_count(runtime, COVEY_KIND_CPU);
    return covey_worker_at(runtime, cores + gpu)->memory_bytes;
}

size_t search_segment_count(const covey_runtime *runtime, const struct edge_list *list)
{
    int gpus = covey_worker_count(runtime, COVEY_KIND_GPU);
    double arcs = (double)list->total * (list->is_undirected ? 2 : 1) / job_rank_count();
    double left_to_cores = BYTES_PER_ARC * arcs + BYTES_PER_VERTEX * (double)list->vertices;
    for (int i = 0; i < gpus; i++)
        left_to_cores -= usable(gpu_pool(runtime, i));
    size_t cores = left_to_cores > 0 ? (size_t)covey_worker_count(runtime, COVEY_KIND_CPU) : 0;
    uint64_t count = smaller(larger((size_t)gpus * SEGMENTS_PER_GPU, cores * SEGMENTS_PER_CORE),
                             MOST_SEGMENTS_PER_RANK);
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return count;
}

/* To and fro, so that each rank gets both dense segments and sparse ones. */
void search_deal(struct assignment *assignments, size_t count, int ranks)
{
    for (size_t i = 0; i < count; i++) {
        int turn = (int)(i % (2 * (size_t)ranks));
        assignments[i] = (struct assignment){.rank = turn < ranks ? turn : 2 * ranks - 1 - turn};
    }
}

double search_gpu_room(const struct search *search, size_t pool)
{
    /* A whole frontier, and the other segments' findings. */
    double frontiers =
        2.0 * search->order.covered * (double)entry_bytes(search->algorithm->has_distances);
    return usable(pool) - frontiers;
}

double search_segment_bytes(const struct search *search, const struct shape *shape)
{
    size_t words =
        rows_words(shape) + (search->algorithm->cpu[STEP_PULL] ? columns_words(shape) : 0);
    size_t found = shape->vertices * entry_bytes(search->algorithm->has_distances);
    return (double)(words * sizeof(uint32_t) + found +
                    search->algorithm->state_bytes(shape->vertices));
}

/* The first GPU, from the one whose turn it is, that has room. */
static covey_memory choose_gpu(const double *room, int gpus, int turn, double bytes)
{
    for (int i = 0; i < gpus; i++)
        if (room[(turn + i) % gpus] >= bytes)
            return COVEY_GPU((turn + i) % gpus);
    return COVEY_HOST;
}

static covey_status copy_to(const struct segment *segment, covey_memory memory)
{
    covey_status status = COVEY_OK;
    for (enum step_kind kind = 0; kind < STEP_KINDS && !status; kind++)
        if (segment->arcs[kind])
            status = covey_prefetch(segment->arcs[kind], &COVEY_ACCESS(.memory = memory));
    return status;
}

static covey_status settle_segment(const struct search *search, struct segment *segment,
                                   double *room, int gpus, int turn)
{
    double bytes = search_segment_bytes(search, &segment->shape);
    covey_memory memory = segment->assignment.device ? segment->assignment.device
                                                     : choose_gpu(room, gpus, turn, bytes);
    if (memory == COVEY_HOST) {
        /* A visit to a GPU would evict a segment that is wanted again in the next round. */
        segment->kind = gpus ? COVEY_KIND_CPU : COVEY_KIND_ANY;
        return COVEY_OK;
    }
    room[memory - COVEY_GPU(0)] -= bytes;
    return copy_to(segment, memory);
}

/* Segments take about equally long, and those of low degrees are the smallest. So they go first. */
static covey_status settle(const struct search *search, double *room, int gpus)
{
    for (int i = 0; i < gpus; i++)
        room[i] = search_gpu_room(search, gpu_pool(search->runtime, i));
    covey_status status = COVEY_OK;
    int turn = 0;
    for (size_t i = search->order.segment_count; i-- > 0 && !status;) {
        struct segment *segment = &search->segments[i];
        if (segment->assignment.rank == job_rank() &&
            segment->assignment.methods[STEP_PUSH] != METHOD_CPU)
            status = settle_segment(search, segment, room, gpus, turn++);
    }
    return status;
}

outcome search_settle(struct search *search)
{
    int gpus = covey_worker_count(search->runtime, COVEY_KIND_GPU);
    double *room = calloc((size_t)gpus + 1, sizeof *room);
    outcome result = job_agree(room ? covey_outcome(settle(search, room, gpus)) : OUT_OF_MEMORY());
    free(room);
    return result ? result : covey_outcome(covey_wait(search->runtime, COVEY_WAIT_COMPLETION));
}
