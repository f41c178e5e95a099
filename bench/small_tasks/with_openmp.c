/* A graph as OpenMP tasks with depend clauses, which one thread of the team creates. */
#include "small_tasks/team.h"

#include <omp.h>

/* libgomp puts no bound on tasks that wait for others, and slows as they pile up: without a wait
 * now and then, one thread needs minutes for the stencil. */
static void bound_backlog(size_t submitted)
{
    enum { BACKLOG = 64 }; /* Its fastest, of 16 to 2048. */
    if (submitted % BACKLOG == 0) {
#pragma omp taskwait
    }
}

static void submit_independent(const struct graph *graph)
{
    struct cell *cells = graph->cells;
    for (size_t task = 0; task < graph->tasks; task++) {
#pragma omp task
        cells[omp_get_thread_num()].value++;
    }
}

static void submit_chain(const struct graph *graph)
{
    uint64_t *count = &graph->cells[0].value;
    for (size_t task = 0; task < graph->tasks; task++) {
#pragma omp task depend(inout : count[0])
        ++*count;
        bound_backlog(task + 1);
    }
}

static void submit_stencil(const struct graph *graph)
{
    for (size_t step = 0, steps = graph_steps(graph); step < steps; step++) {
        for (size_t column = 0; column < graph->width; column++) {
            struct stencil_cells at = stencil_cells(graph, step, column);
            const uint64_t *left = &graph->cells[at.left].value;
            const uint64_t *centre = &graph->cells[at.centre].value;
            const uint64_t *right = &graph->cells[at.right].value;
            uint64_t *result = &graph->cells[at.result].value;
#pragma omp task depend(in : left[0], centre[0], right[0]) depend(out : result[0])
            *result = stencil_task(graph, *left, *centre, *right);
            bound_backlog(step * graph->width + column + 1);
        }
    }
}

static outcome run(struct session *session, double *seconds)
{
    static void (*const submit[])(const struct graph *) = {[PATTERN_INDEPENDENT] =
                                                               submit_independent,
                                                           [PATTERN_CHAIN] = submit_chain,
                                                           [PATTERN_STENCIL] = submit_stencil};
    double start = job_clock_start();
#pragma omp parallel
#pragma omp single
    submit[session->graph->pattern](session->graph);
    *seconds = job_clock_stop(start);
    return OUTCOME_OK;
}

const struct runner with_openmp = {.open = team_open, .run = run, .close = team_close};
