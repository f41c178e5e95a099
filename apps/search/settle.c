/* Gives segments their first places. No single step would repay copying its segment to a GPU, so a
 * policy would never do it, though the steps of all searches together repay it well. */
#include "search/search.h"

#include <stdlib.h>

static double segment_bytes(const struct search *search, const struct shape *shape)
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

static covey_status settle(const struct search *search, double *room, int gpus)
{
    int cores = covey_worker_count(search->runtime, COVEY_KIND_CPU);
    /* A whole frontier and the other segments' findings, and what the pool keeps free. */
    double frontiers =
        2.0 * search->order.covered * (double)entry_bytes(search->algorithm->has_distances);
    for (int i = 0; i < gpus; i++)
        room[i] =
            0.9 * (double)covey_worker_at(search->runtime, cores + i)->memory_bytes - frontiers;
    covey_status status = COVEY_OK;
    int turn = 0;
    for (size_t i = 0; i < search->order.segment_count && !status; i++) {
        const struct segment *segment = &search->segments[i];
        if (segment->assignment.rank != job_rank() ||
            segment->assignment.methods[STEP_PUSH] == METHOD_CPU)
            continue;
        double bytes = segment_bytes(search, &segment->shape);
        covey_memory memory = segment->assignment.device ? segment->assignment.device
                                                         : choose_gpu(room, gpus, turn++, bytes);
        if (memory != COVEY_HOST) {
            room[memory - COVEY_GPU(0)] -= bytes;
            status = copy_to(segment, memory);
        }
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
