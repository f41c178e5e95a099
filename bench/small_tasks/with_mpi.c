/* The job's stencil without tasks. Each thread keeps one column, watches its neighbours on the same
 * rank through memory, and exchanges values with those on other ranks by MPI. */
#include "small_tasks/team.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { TO_LEFT, TO_RIGHT };

struct progress {
    alignas(128) atomic_size_t steps; /* Finished in one column. */
};

static void await(const struct progress *progress, size_t steps)
{
    /* Only where threads outnumber cores does a wait last this long. */
    const int patience = 100000;
    for (int spins = 0; atomic_load_explicit(&progress->steps, memory_order_acquire) < steps;)
        if (++spins > patience)
            sched_yield();
}

static void run_column(const struct graph *graph, size_t column, size_t steps,
                       struct progress *progress)
{
    struct cell *cells = graph->cells;
    struct stencil_cells first = stencil_cells(graph, 0, column);
    const size_t neighbours[] = {[TO_LEFT] = first.left, [TO_RIGHT] = first.right};
    for (size_t step = 0; step < steps; step++) {
        struct stencil_cells at = stencil_cells(graph, step, column);
        const size_t sources[] = {[TO_LEFT] = at.left, [TO_RIGHT] = at.right};
        uint64_t values[2];
        MPI_Request requests[4];
        MPI_Status statuses[4];
        int count = 0;
        for (int side = TO_LEFT; side <= TO_RIGHT; side++) {
            int rank = graph->owner[neighbours[side]];
            if (rank == graph->owner[column]) {
                /* That neighbour has then also read what this step overwrites. */
                await(&progress[neighbours[side]], step);
                values[side] = cells[sources[side]].value;
                continue;
            }
            MPI_Irecv(&values[side], 1, MPI_UINT64_T, rank, !side, MPI_COMM_WORLD,
                      &requests[count++]);
            MPI_Isend(&cells[at.centre].value, 1, MPI_UINT64_T, rank, side, MPI_COMM_WORLD,
                      &requests[count++]);
        }
        if (count)
            MPI_Waitall(count, requests, statuses);
        cells[at.result].value =
            stencil_task(graph, values[TO_LEFT], cells[at.centre].value, values[TO_RIGHT]);
        atomic_store_explicit(&progress[column].steps, step + 1, memory_order_release);
    }
}

static outcome run(struct session *session, double *seconds)
{
    const struct graph *graph = session->graph;
    struct progress *progress =
        aligned_alloc(alignof(struct progress), graph->width * sizeof *progress);
    outcome result = job_agree(progress ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result) {
        size_t steps = graph_steps(graph);
        size_t first = 0;
        while (graph->owner[first] != job_rank())
            first++;
        for (size_t column = 0; column < graph->width; column++)
            atomic_init(&progress[column].steps, 0);
        double start = job_clock_start();
#pragma omp parallel
        run_column(graph, first + (size_t)omp_get_thread_num(), steps, progress);
        *seconds = job_clock_stop(start);
    }
    free(progress);
    return result;
}

const struct runner with_mpi = {.open = team_open, .run = run, .close = team_close};
