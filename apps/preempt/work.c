/* Creates the handles, submits batches, and checks the sums exactly. */
#include "preempt/work.h"
#include "common/random.h"
#include "gemm/kernel.h"

#include <math.h>
#include <stdlib.h>

enum { SEED_A = 1, SEED_B, SEED_PROBE };

/* Of the long kernel. At 40 ms, a block lasts about 0.1 ms on either. */
enum { GPU_BLOCKS = 100000, CPU_BLOCKS = 400 };

/* From -3 to 3. */
static double small_integer(uint64_t seed, size_t index)
{
    return (double)(random_bits(seed, index) % 7) - 3;
}

static covey_status create_tile(const struct workshop *workshop, const char *name,
                                covey_handle **handle)
{
    return covey_handle_create(workshop->runtime,
                               &COVEY_HANDLE(.name = name, .rows = workshop->tile,
                                             .columns = workshop->tile,
                                             .element_size = sizeof(double)),
                               handle);
}

static covey_status create_factor(const struct workshop *workshop, const char *name, uint64_t seed,
                                  covey_handle **handle)
{
    covey_hold *hold = NULL;
    covey_status status = create_tile(workshop, name, handle);
    if (!status)
        status = covey_acquire(*handle, &COVEY_ACCESS(.mode = COVEY_MODE_WRITE), &hold);
    if (status)
        return status;
    double *elements = covey_hold_data(hold)->ptr;
    for (size_t i = 0; i < workshop->tile * workshop->tile; i++)
        elements[i] = small_integer(seed, i);
    return covey_release(hold);
}

outcome workshop_open(struct workshop *workshop, covey_runtime *runtime, size_t tile)
{
    bool has_gpu = covey_worker_count(runtime, COVEY_KIND_GPU) > 0;
    *workshop = (struct workshop){
        .runtime = runtime, .kind = has_gpu ? COVEY_KIND_GPU : COVEY_KIND_CPU, .tile = tile};
    covey_status status = gemm_kernel_create(runtime, sizeof(double), &workshop->gemm);
    if (!status)
        status = covey_kernel_create(runtime,
                                     &COVEY_KERNEL(.name = "mix", .cpu = mix_cpu, .cuda = mix_cuda),
                                     &workshop->mix);
    if (!status)
        status = create_factor(workshop, "A", SEED_A, &workshop->a);
    if (!status)
        status = create_factor(workshop, "B", SEED_B, &workshop->b);
    return covey_outcome(status);
}

outcome work_open(struct work *work)
{
    const struct workshop *workshop = work->workshop;
    work->mixing = (struct mix_arguments){1664525, 1013904223, 200};
    work->sums = calloc(work->chains, sizeof(covey_handle *));
    if (!work->sums)
        return OUT_OF_MEMORY();
    covey_handle_spec words =
        COVEY_HANDLE(.name = "words", .element_size = sizeof(uint32_t),
                     .rows = workshop->kind == COVEY_KIND_GPU ? GPU_BLOCKS : CPU_BLOCKS);
    covey_status status = COVEY_OK;
    for (size_t i = 0; !status && i < work->chains; i++)
        status = work->is_long ? covey_handle_create(workshop->runtime, &words, &work->sums[i])
                               : create_tile(workshop, "C", &work->sums[i]);
    return covey_outcome(status);
}

void work_close(struct work *work)
{
    free(work->sums);
}

static covey_status submit_task(const struct work *work, covey_task task, covey_handle *sum)
{
    const struct workshop *workshop = work->workshop;
    const struct gemm_arguments adding = {1};
    const covey_use uses[] = {COVEY_READ(workshop->a), COVEY_READ(workshop->b), COVEY_UPDATE(sum)};
    task.kernel = work->is_long ? workshop->mix : workshop->gemm;
    task.uses = work->is_long ? &uses[2] : uses;
    task.use_count = work->is_long ? 1 : 3;
    task.args = work->is_long ? (const void *)&work->mixing : &adding;
    task.args_size = work->is_long ? sizeof work->mixing : sizeof adding;
    return covey_submit(workshop->runtime, &task);
}

covey_status work_submit(struct work *work, covey_queue *queue, covey_event **event)
{
    covey_task task = COVEY_TASK(NULL, .queue = queue, .kind = work->workshop->kind);
    task.gpu = task.kind == COVEY_KIND_GPU ? COVEY_GPU(0) : COVEY_HOST;
    covey_status status = COVEY_OK;
    for (size_t i = 0, count = work->chains * work->depth; !status && i < count; i++) {
        task.event = i + 1 == count ? event : NULL;
        status = submit_task(work, task, work->sums[i % work->chains]);
    }
    work->batches++;
    if (work->is_long)
        mix_count(&work->total, work->mixing, (uint32_t)work->depth);
    return status;
}

outcome work_calibrate(struct work *work, double seconds)
{
    /* The first is slow to start, and the second still has much that is not steps. */
    enum { ATTEMPTS = 4 };
    covey_runtime *runtime = work->workshop->runtime;
    double together =
        work->workshop->kind == COVEY_KIND_CPU ? covey_worker_count(runtime, COVEY_KIND_CPU) : 1;
    covey_queue *queue = NULL;
    covey_status status = covey_queue_create(runtime, NULL, &queue);
    for (int attempt = 0; !status && attempt < ATTEMPTS; attempt++) {
        double start = MPI_Wtime();
        status = work_submit(work, queue, NULL);
        if (!status)
            status = covey_queue_wait(queue);
        double each = (MPI_Wtime() - start) * together / (double)(work->chains * work->depth);
        if (attempt > 0)
            work->mixing.steps = (uint32_t)fmin(ceil(work->mixing.steps * seconds / each), 1e8);
    }
    return covey_outcome(status ? status : covey_queue_destroy(queue));
}

static bool are_words_right(const struct work *work, const covey_data *data)
{
    for (size_t block = 0; block < data->rows; block++)
        if (((const uint32_t *)data->ptr)[block] != mix_expected(work->total, block))
            return false;
    return true;
}

/* Freivalds' test: C·v must be the task count times A·(B·v). `room` has two vectors of zeros. */
static bool is_tile_right(const struct work *work, const covey_data *data, double *room)
{
    size_t n = data->rows;
    double *middle = room;
    double *difference = room + n;
    for (size_t j = 0; j < n; j++) {
        double probe = small_integer(SEED_PROBE, j) + 4;
        for (size_t i = 0; i < n; i++) {
            middle[i] += small_integer(SEED_B, i + j * n) * probe;
            difference[i] += ((const double *)data->ptr)[i + j * data->stride] * probe;
        }
    }
    double tasks = (double)(work->batches * work->depth);
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++)
            difference[i] -= tasks * small_integer(SEED_A, i + j * n) * middle[j];
    for (size_t i = 0; i < n; i++)
        if (difference[i] != 0)
            return false;
    return true;
}

static outcome verify_chain(const struct work *work, const char *name, size_t chain)
{
    covey_hold *hold = NULL;
    double *room = calloc(2 * work->workshop->tile, sizeof *room);
    outcome result =
        room ? covey_outcome(covey_acquire(work->sums[chain], NULL, &hold)) : OUT_OF_MEMORY();
    const covey_data *data = covey_hold_data(hold);
    if (room && data &&
        !(work->is_long ? are_words_right(work, data) : is_tile_right(work, data, room)))
        result = FAILURE(OUTCOME_FAILED, "wrong result: chain %zu of the %s on rank %d", chain,
                         name, job_rank());
    covey_release(hold);
    free(room);
    return result;
}

outcome work_verify(const struct work *work, const char *name)
{
    outcome result = OUTCOME_OK;
    for (size_t chain = 0; !result && chain < work->chains; chain++)
        result = verify_chain(work, name, chain);
    return result;
}
