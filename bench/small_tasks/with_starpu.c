/* A graph as StarPU's tasks: built by hand, which is its cheapest way, or inserted through
 * StarPU-MPI when ranks share the graph. */
#include "small_tasks/runner.h"
#include "starpu_session.h"

#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>

struct program {
    struct starpu_session starpu;
    starpu_data_handle_t handles[];
};

/* StarPU-MPI would copy an argument for each task. */
static const struct graph *running;

static uint64_t *value_in(void *buffer)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
    return (uint64_t *)STARPU_VARIABLE_GET_PTR(buffer);
}

static void run_independent(void *buffers[], void *arguments)
{
    (void)buffers;
    (void)arguments;
    running->cells[starpu_worker_get_id()].value++;
}

static void run_link(void *buffers[], void *arguments)
{
    (void)arguments;
    ++*value_in(buffers[0]);
}

static void run_stencil(void *buffers[], void *arguments)
{
    (void)arguments;
    *value_in(buffers[3]) =
        stencil_task(running, *value_in(buffers[0]), *value_in(buffers[1]), *value_in(buffers[2]));
}

static struct starpu_codelet codelets[] = {
    [PATTERN_INDEPENDENT] = {.cpu_funcs = {run_independent}},
    [PATTERN_CHAIN] = {.cpu_funcs = {run_link}, .nbuffers = 1, .modes = {STARPU_RW}},
    [PATTERN_STENCIL] = {.cpu_funcs = {run_stencil},
                         .nbuffers = 4,
                         .modes = {STARPU_R, STARPU_R, STARPU_R, STARPU_W}}};

static int submit_one(const struct graph *graph, const starpu_data_handle_t *uses)
{
    struct starpu_codelet *codelet = &codelets[graph->pattern];
    if (graph->is_shared)
        return starpu_mpi_task_insert(MPI_COMM_WORLD, codelet, STARPU_R, uses[0], STARPU_R, uses[1],
                                      STARPU_R, uses[2], STARPU_W, uses[3], 0);
    struct starpu_task *task = starpu_task_create();
    task->cl = codelet;
    for (int i = 0; i < codelet->nbuffers; i++)
        task->handles[i] = uses[i];
    return starpu_task_submit(task);
}

static int submit(const struct graph *graph, const starpu_data_handle_t *cells)
{
    int error = 0;
    if (graph->pattern != PATTERN_STENCIL) {
        for (size_t task = 0; task < graph->tasks && !error; task++)
            error = submit_one(graph, cells);
        return error;
    }
    for (size_t step = 0, steps = graph_steps(graph); step < steps; step++) {
        for (size_t column = 0; column < graph->width && !error; column++) {
            struct stencil_cells at = stencil_cells(graph, step, column);
            error = submit_one(graph, (starpu_data_handle_t[]){cells[at.left], cells[at.centre],
                                                               cells[at.right], cells[at.result]});
        }
    }
    return error;
}

static void register_cells(const struct graph *graph, starpu_data_handle_t *handles)
{
    for (size_t i = 0; i < graph_cell_count(graph); i++) {
        int owner = graph_owner(graph, i);
        bool is_own = owner == job_rank();
        starpu_variable_data_register(&handles[i], is_own ? STARPU_MAIN_RAM : -1,
                                      is_own ? (uintptr_t)&graph->cells[i].value : 0,
                                      sizeof(uint64_t));
        if (graph->is_shared)
            starpu_mpi_data_register(handles[i], (starpu_mpi_tag_t)i, owner);
    }
}

/* As a worker, StarPU 1.3's MPI thread runs tasks only while it awaits a message. So each rank
 * awaits one from itself until its tasks are done. */
static int run_shared(const struct graph *graph, const starpu_data_handle_t *cells, double *seconds)
{
    char bytes[2] = {0};
    starpu_data_handle_t ends[2];
    for (size_t i = 0; i < 2; i++)
        starpu_variable_data_register(&ends[i], STARPU_MAIN_RAM, (uintptr_t)&bytes[i], 1);
    starpu_mpi_tag_t tag = (starpu_mpi_tag_t)graph_cell_count(graph);
    starpu_mpi_irecv_detached(ends[0], job_rank(), tag, MPI_COMM_WORLD, NULL, NULL);
    double start = job_clock_start();
    int error = submit(graph, cells);
    starpu_task_wait_for_all();
    *seconds = MPI_Wtime() - start;
    starpu_mpi_isend_detached(ends[1], job_rank(), tag, MPI_COMM_WORLD, NULL, NULL);
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (size_t i = 0; i < 2; i++)
        starpu_data_unregister(ends[i]);
    return error;
}

static int run_private(const struct graph *graph, const starpu_data_handle_t *cells,
                       double *seconds)
{
    double start = job_clock_start();
    int error = submit(graph, cells);
    starpu_task_wait_for_all();
    *seconds = job_clock_stop(start);
    return error;
}

static outcome run(struct session *session, double *seconds)
{
    const struct graph *graph = session->graph;
    struct program *program = session->state;
    running = graph;
    register_cells(graph, program->handles);
    int error = (graph->is_shared ? run_shared : run_private)(graph, program->handles, seconds);
    for (size_t i = 0; i < graph_cell_count(graph); i++)
        starpu_data_unregister(program->handles[i]);
    return job_agree(error ? FAILURE(OUTCOME_FAILED, "StarPU refused a task: %s", strerror(-error))
                           : OUTCOME_OK);
}

/* A block is the most workers that a rank has. StarPU's submitting thread and its MPI thread are
 * not workers, and may do better with a core to themselves. */
static void list_blocks(const struct session *session, size_t blocks[MOST_BLOCKS])
{
    int most = session->machine->own.threads;
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    blocks[0] = (size_t)most;
    blocks[1] = (size_t)most - 1;
}

static outcome open_starpu(struct session *session)
{
    const struct graph *graph = session->graph;
    struct cores cores = session->machine->own;
    bool has_spare_core = (size_t)cores.threads > session->block;
    cores.threads -= has_spare_core;
    struct program *program =
        calloc(1, sizeof *program + graph_cell_count(graph) * sizeof(starpu_data_handle_t));
    outcome result = job_agree(program ? OUTCOME_OK : OUT_OF_MEMORY());
    enum starpu_use with_ranks = has_spare_core ? STARPU_WITH_MPI : STARPU_MPI_WORKING;
    if (!result)
        result = starpu_session_open(&program->starpu, &cores,
                                     graph->is_shared ? with_ranks : STARPU_ALONE);
    if (result)
        free(program);
    else
        session->state = program;
    return result;
}

static outcome close_starpu(struct session *session, outcome so_far)
{
    struct program *program = session->state;
    starpu_session_close(&program->starpu);
    free(program);
    session->state = NULL;
    return so_far;
}

const struct runner with_starpu = {open_starpu, run, close_starpu, list_blocks};
