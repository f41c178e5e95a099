/* The tasks by Covey, as an MPI program would hand them over. Each trial opens its own runtime. */
#include "common/measure.h"
#include "imbalance_case/contenders.h"
#include "imbalance_case/work.h"

#include <stdlib.h>

struct block {
    size_t number;
    uint64_t *words;
    covey_handle *handle;
};

struct program {
    const struct imbalance *bench;
    covey_kernel *kernel;
    struct block *blocks; /* This rank's. */
    size_t count;
};

static covey_status create_block(covey_runtime *runtime, struct block *block)
{
    covey_status status =
        covey_allocate(runtime, COVEY_HOST, BLOCK_WORDS * sizeof(uint64_t), (void **)&block->words);
    if (status)
        return status;
    return covey_handle_create(
        runtime,
        &COVEY_HANDLE(.rows = BLOCK_WORDS, .element_size = sizeof(uint64_t), .ptr = block->words),
        &block->handle);
}

static outcome create(struct program *program)
{
    const struct imbalance *bench = program->bench;
    covey_runtime *runtime = bench->app->runtime;
    program->blocks = calloc(shape_blocks(&bench->shape), sizeof *program->blocks);
    if (!program->blocks)
        return OUT_OF_MEMORY();
    covey_status status = covey_kernel_create(
        runtime,
        &COVEY_KERNEL(.name = "work", .cpu = bench->is_on_gpus ? NULL : work_on_cpu,
                      .cuda = bench->is_on_gpus ? work_on_gpu : NULL, .is_movable = true),
        &program->kernel);
    for (size_t number = 0; !status && number < shape_blocks(&bench->shape); number++) {
        if (shape_owner(&bench->shape, number) != job_rank())
            continue;
        program->blocks[program->count].number = number;
        status = create_block(runtime, &program->blocks[program->count++]);
    }
    return covey_outcome(status);
}

static uint64_t first_value(const struct block *block, size_t word)
{
    return block->number * BLOCK_WORDS + word;
}

static void reset(void *context)
{
    const struct program *program = context;
    for (const struct block *block = program->blocks; block < program->blocks + program->count;
         block++)
        for (size_t word = 0; word < BLOCK_WORDS; word++)
            block->words[word] = first_value(block, word);
}

static bool has_task(const struct shape *shape, size_t iteration, const struct block *block)
{
    size_t first = shape_first_block(shape, iteration);
    return block->number >= first && block->number < first + shape->tasks;
}

static covey_status submit_iteration(const struct program *program, size_t iteration)
{
    const struct shape *shape = &program->bench->shape;
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < program->count && !status; i++) {
        const struct block *block = &program->blocks[i];
        uint64_t steps = shape_steps(shape, block->number);
        if (has_task(shape, iteration, block))
            status =
                covey_submit(program->bench->app->runtime,
                             &COVEY_TASK(program->kernel, COVEY_USES(COVEY_UPDATE(block->handle)),
                                         COVEY_ARGS(steps)));
    }
    return status;
}

static outcome submit(void *context)
{
    const struct program *program = context;
    const struct shape *shape = &program->bench->shape;
    if (shape->kind != SHAPE_DRIFT)
        return covey_outcome(submit_iteration(program, 0));
    outcome result = OUTCOME_OK;
    int has_failed = 0;
    for (size_t iteration = 0; iteration < shape->iterations && !has_failed; iteration++) {
        result = covey_outcome(submit_iteration(program, iteration));
        covey_status waited = covey_wait(program->bench->app->runtime, COVEY_WAIT_COMPLETION);
        result = result ? result : covey_outcome(waited);
        has_failed = result != OUTCOME_OK;
        MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    }
    return result;
}

static outcome check(const struct program *program)
{
    const struct shape *shape = &program->bench->shape;
    for (const struct block *block = program->blocks; block < program->blocks + program->count;
         block++) {
        uint64_t added = 0;
        for (size_t iteration = 0; iteration < shape->iterations; iteration++)
            if (has_task(shape, iteration, block))
                added +=
                    walk_outcome(first_value(block, 0) + added, shape_steps(shape, block->number));
        for (size_t word = 0; word < BLOCK_WORDS; word++)
            if (block->words[word] != first_value(block, word) + added)
                return FAILURE(OUTCOME_FAILED, "word %zu of block %zu is wrong", word,
                               block->number);
    }
    return OUTCOME_OK;
}

static outcome open_runtime(struct app *app, bool balances)
{
    size_t given = app->settings.count;
    outcome result = job_agree(
        balances ? OUTCOME_OK : text_list_append(&app->settings, "cluster.balancer=none"));
    if (!result)
        result = app_open(app);
    app->settings.count = given;
    return result;
}

outcome imbalance_covey(struct imbalance *bench, bool balances, bool counts, double *seconds)
{
    struct app *app = bench->app;
    struct program program = {.bench = bench};
    struct workload workload = {.reset = reset, .submit = submit, .context = &program};
    outcome result = open_runtime(app, balances);
    if (!result)
        result = job_agree(create(&program));
    if (!result && counts && !app->cold)
        result = measure_uncounted(app, &workload, seconds);
    if (!result)
        result = (counts && balances ? measure_once : measure_uncounted)(app, &workload, seconds);
    if (!result && !app->no_verify && job_agree(check(&program)))
        app->wrong = true;
    free(program.blocks);
    return app_close(app, result);
}
