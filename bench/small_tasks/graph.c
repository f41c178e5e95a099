/* Makes a graph's cells, and checks them against a run in one thread. */
#include "small_tasks/graph.h"
#include "common/random.h"

#include <stdlib.h>

int graph_owner(const struct graph *graph, size_t cell)
{
    return graph->is_shared ? graph->owner[cell % graph->width] : job_rank();
}

outcome graph_create(struct graph *graph)
{
    size_t count = graph_cell_count(graph);
    graph->cells = aligned_alloc(alignof(struct cell), 2 * count * sizeof(struct cell));
    if (graph->cells)
        graph->expected = graph->cells + count;
    return job_agree(graph->cells ? OUTCOME_OK : OUT_OF_MEMORY());
}

void graph_destroy(struct graph *graph)
{
    free(graph->cells);
    graph->cells = NULL;
}

static void fill(const struct graph *graph, struct cell *cells)
{
    for (size_t i = 0; i < graph_cell_count(graph); i++)
        cells[i].value = graph->pattern == PATTERN_STENCIL ? random_bits(1, i) : 0;
}

void graph_reset(const struct graph *graph)
{
    fill(graph, graph->cells);
}

static outcome check_stencil(const struct graph *graph, const char *name)
{
    struct cell *cells = graph->expected;
    fill(graph, cells);
    for (size_t step = 0, steps = graph_steps(graph); step < steps; step++)
        for (size_t column = 0; column < graph->width; column++) {
            struct stencil_cells at = stencil_cells(graph, step, column);
            uint64_t start =
                stencil_mix(cells[at.left].value, cells[at.centre].value, cells[at.right].value);
            cells[at.result].value = walk_outcome(start, graph->length);
        }
    for (size_t column = 0; column < graph->width; column++) {
        size_t twin = column + graph->width;
        bool is_right = graph->cells[column].value == cells[column].value &&
                        graph->cells[twin].value == cells[twin].value;
        if (!is_right && graph_owner(graph, column) == job_rank())
            return FAILURE(OUTCOME_FAILED, "%s left a wrong value in column %zu of the stencil",
                           name, column);
    }
    return OUTCOME_OK;
}

/* Over the job, as a task may have run on another rank. */
static outcome check_count(const struct graph *graph, const char *name)
{
    uint64_t count = 0;
    for (size_t i = 0; i < graph_cell_count(graph); i++)
        count += graph->cells[i].value;
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    size_t submitted = graph->tasks * (size_t)job_rank_count();
    if (count == submitted)
        return OUTCOME_OK;
    return FAILURE(OUTCOME_FAILED, "%s ran %zu tasks of %zu", name, (size_t)count, submitted);
}

void graph_check(const struct graph *graph, struct app *app, const char *name)
{
    if (!app->no_verify &&
        job_agree((graph->pattern == PATTERN_STENCIL ? check_stencil : check_count)(graph, name)))
        app->wrong = true;
}
