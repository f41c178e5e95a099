/* A graph as Covey's tasks, all movable, on a handle for each cell. */
#include "common/measure.h"
#include "small_tasks/link.h"
#include "small_tasks/runner.h"

#include <stdlib.h>

struct program {
    covey_kernel *kernel;
    covey_handle *handles[];
};

static int run_independent(const covey_call *call)
{
    const struct graph *graph = call->user;
    graph->cells[call->worker].value++;
    return 0;
}

static int run_link(const covey_call *call)
{
    ++*(uint64_t *)call->data[0].ptr;
    return 0;
}

static int run_link_on_gpu(const covey_call *call)
{
    link_launch(call->data[0].ptr, call->stream);
    return 0;
}

static int run_stencil(const covey_call *call)
{
    const covey_data *data = call->data;
    *(uint64_t *)data[3].ptr =
        stencil_task(call->user, *(const uint64_t *)data[0].ptr, *(const uint64_t *)data[1].ptr,
                     *(const uint64_t *)data[2].ptr);
    return 0;
}

static covey_status create_kernel(covey_runtime *runtime, struct graph *graph,
                                  covey_kernel **kernel)
{
    static const struct {
        const char *name;
        covey_function *cpu;
    } kernels[] = {[PATTERN_INDEPENDENT] = {"independent", run_independent},
                   [PATTERN_CHAIN] = {"chain", run_link},
                   [PATTERN_STENCIL] = {"stencil", run_stencil}};
    covey_kernel_spec spec =
        COVEY_KERNEL(.name = kernels[graph->pattern].name, .user = graph, .is_movable = true);
    if (graph->is_on_gpu)
        spec.cuda = run_link_on_gpu;
    else
        spec.cpu = kernels[graph->pattern].cpu;
    return covey_kernel_create(runtime, &spec, kernel);
}

static outcome create(struct session *session)
{
    struct graph *graph = session->graph;
    covey_runtime *runtime = session->app->runtime;
    size_t count = graph->pattern == PATTERN_INDEPENDENT ? 0 : graph_cell_count(graph);
    struct program *program = calloc(1, sizeof *program + count * sizeof(covey_handle *));
    session->state = program;
    if (!program)
        return OUT_OF_MEMORY();
    covey_status status = create_kernel(runtime, graph, &program->kernel);
    for (size_t i = 0; i < count && !status; i++) {
        int owner = graph_owner(graph, i);
        covey_handle_spec spec =
            COVEY_HANDLE(.rows = 1, .element_size = sizeof(uint64_t),
                         .ptr = owner == job_rank() ? &graph->cells[i].value : NULL);
        if (graph->is_shared) {
            spec.is_shared = true;
            spec.key = i;
            spec.owner = owner;
        }
        status = covey_handle_create(runtime, &spec, &program->handles[i]);
    }
    return covey_outcome(status);
}

static covey_status submit_stencil(covey_runtime *runtime, const struct graph *graph,
                                   const struct program *program)
{
    covey_handle *const *cells = program->handles;
    covey_status status = COVEY_OK;
    for (size_t step = 0, steps = graph_steps(graph); step < steps; step++) {
        for (size_t column = 0; column < graph->width && !status; column++) {
            struct stencil_cells at = stencil_cells(graph, step, column);
            status = covey_submit(
                runtime, &COVEY_TASK(program->kernel, COVEY_USES(COVEY_READ(cells[at.left]),
                                                                 COVEY_READ(cells[at.centre]),
                                                                 COVEY_READ(cells[at.right]),
                                                                 COVEY_WRITE(cells[at.result]))));
        }
    }
    return status;
}

static outcome submit(void *context)
{
    const struct session *session = context;
    const struct graph *graph = session->graph;
    const struct program *program = session->state;
    covey_runtime *runtime = session->app->runtime;
    if (graph->pattern == PATTERN_STENCIL)
        return covey_outcome(submit_stencil(runtime, graph, program));
    covey_status status = COVEY_OK;
    for (size_t task = 0; task < graph->tasks && !status; task++)
        status =
            graph->pattern == PATTERN_CHAIN
                ? covey_submit(runtime, &COVEY_TASK(program->kernel,
                                                    COVEY_USES(COVEY_UPDATE(program->handles[0]))))
                : covey_submit(runtime, &COVEY_TASK(program->kernel));
    return covey_outcome(status);
}

static outcome close_covey(struct session *session, outcome so_far)
{
    outcome result = app_close(session->app, so_far);
    free(session->state);
    session->state = NULL;
    return result;
}

static outcome open_covey(struct session *session)
{
    outcome result = app_open(session->app);
    if (!result)
        result = job_agree(create(session));
    return result ? close_covey(session, result) : result;
}

static outcome run(struct session *session, double *seconds)
{
    struct workload workload = {.submit = submit, .context = session};
    return (session->counts ? measure_once : measure_uncounted)(session->app, &workload, seconds);
}

const struct runner with_covey = {.open = open_covey, .run = run, .close = close_covey};
