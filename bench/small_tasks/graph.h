/* Graphs of tiny tasks, the same for every runtime: their data, their tasks and their check. */
#ifndef BENCH_SMALL_TASKS_GRAPH_H
#define BENCH_SMALL_TASKS_GRAPH_H

#include "machine.h"
#include "walk.h"

#include <stdalign.h>

enum pattern { PATTERN_INDEPENDENT, PATTERN_CHAIN, PATTERN_STENCIL };
#define PATTERN_NAMES "independent|chain|stencil"

/* Apart from its neighbours, so that no runtime pays for false sharing. */
struct cell {
    alignas(128) uint64_t value;
};

/* An independent task uses no data, and counts itself in the cell of its worker. A chain's tasks
 * count in cell 0. A stencil has two rows of cells, and each step makes one from the other. */
struct graph {
    enum pattern pattern;
    size_t tasks;
    size_t width;     /* Cells in a row. */
    uint64_t length;  /* Steps of the walk in each of a stencil's tasks. */
    bool is_shared;   /* One graph for the job, not one for each rank. */
    const int *owner; /* If so, each column's rank, in rising order. */
    bool is_on_gpu;
    struct cell *cells;
    struct cell *expected; /* Room for the check. */
};

/* The cells that a stencil's task reads and writes. */
struct stencil_cells {
    size_t left, centre, right, result;
};

static inline struct stencil_cells stencil_cells(const struct graph *graph, size_t step,
                                                 size_t column)
{
    size_t width = graph->width;
    size_t from = step % 2 * width;
    return (struct stencil_cells){from + (column ? column : width) - 1, from + column,
                                  from + (column + 1 < width ? column + 1 : 0),
                                  width - from + column};
}

/* A task that is skipped, repeated too late or given a wrong input changes all that follow. */
static inline uint64_t stencil_mix(uint64_t left, uint64_t centre, uint64_t right)
{
    uint64_t sum = 3 * left + 5 * centre + 7 * right + 1;
    return sum ^ (sum >> 29);
}

static inline uint64_t stencil_task(const struct graph *graph, uint64_t left, uint64_t centre,
                                    uint64_t right)
{
    return walk(stencil_mix(left, centre, right), graph->length);
}

static inline size_t graph_steps(const struct graph *graph)
{
    return graph->tasks / graph->width;
}

static inline size_t graph_cell_count(const struct graph *graph)
{
    return 2 * graph->width;
}

/* The rank that holds a cell. */
int graph_owner(const struct graph *graph, size_t cell);

/* Collective. Allocates the cells. Call graph_destroy afterwards, even if this fails. */
outcome graph_create(struct graph *graph);
void graph_destroy(struct graph *graph);

void graph_reset(const struct graph *graph);

/* Collective, after a run. Sets app->wrong, blaming `name`, unless the cells show that every task
 * ran, in order. */
void graph_check(const struct graph *graph, struct app *app, const char *name);

#endif
