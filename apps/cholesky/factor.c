/* Submits the tasks of a factorisation, and finds where it broke down. */
#include "cholesky/factor.h"
#include "common/arithmetic.h"

#include <string.h>

static covey_handle *tile(const struct factorisation *factorisation, size_t i, size_t j)
{
    return covey_tile(factorisation->problem->factor.array, i, j);
}

/* Of the task that writes tile (i, j) in step k.
 *
 * On CPUs it is the length of the longest path from the task to the end: in units of a trsm, 2 for
 * each update that the tile still needs, and 3 for each column to its right.
 *
 * That order touches the whole matrix in its first step, for which a GPU would wait on its link. So
 * there tasks go in the waves in which they would run on unlimited workers, which take up new tiles
 * and finish old ones all through the run. */
static int priority(const struct factorisation *factorisation, size_t i, size_t j, size_t k)
{
    return -(int)(factorisation->has_gpus ? i + j + k : j + 2 * k);
}

static covey_status submit_solve(const struct factorisation *factorisation, size_t i, size_t k)
{
    covey_handle *diagonal = tile(factorisation, k, k);
    covey_handle *info = covey_tile(factorisation->info_array, k, 0);
    covey_kernel *const *kernels = factorisation->kernels;
    covey_task task =
        i == k
            ? COVEY_TASK(kernels[STEP_POTRF], COVEY_USES(COVEY_UPDATE(diagonal), COVEY_WRITE(info)))
            : COVEY_TASK(kernels[STEP_TRSM],
                         COVEY_USES(COVEY_READ(diagonal), COVEY_UPDATE(tile(factorisation, i, k))));
    task.priority = priority(factorisation, i, k, k);
    covey_status status = covey_submit(factorisation->runtime, &task);
    /* The tile is final, and need not wait for its readers to leave a GPU. */
    const struct matrix *factor = &factorisation->problem->factor;
    if (!status && factorisation->has_gpus && matrix_owner(factor, i, k) == factor->rank)
        status = covey_prefetch(tile(factorisation, i, k), &COVEY_ACCESS(.memory = COVEY_HOST));
    return status;
}

static covey_status submit_update(const struct factorisation *factorisation, size_t i, size_t j,
                                  size_t k)
{
    covey_use left = COVEY_READ(tile(factorisation, i, k));
    covey_use above = COVEY_READ(tile(factorisation, j, k));
    covey_use own = COVEY_UPDATE(tile(factorisation, i, j));
    covey_kernel *const *kernels = factorisation->kernels;
    covey_task task = i == j ? COVEY_TASK(kernels[STEP_SYRK], COVEY_USES(left, own))
                             : COVEY_TASK(kernels[STEP_GEMM], COVEY_USES(left, above, own));
    task.priority = priority(factorisation, i, j, k);
    return covey_submit(factorisation->runtime, &task);
}

static covey_status submit_step(const struct factorisation *factorisation, size_t k, size_t tiles)
{
    covey_status status = COVEY_OK;
    for (size_t i = k; i < tiles && !status; i++)
        status = submit_solve(factorisation, i, k);
    for (size_t j = k + 1; j < tiles; j++)
        for (size_t i = j; i < tiles && !status; i++)
            status = submit_update(factorisation, i, j, k);
    for (size_t i = k; i < tiles && !status; i++)
        status = covey_handle_drop_copies(tile(factorisation, i, k));
    return status;
}

static outcome submit(void *context)
{
    const struct factorisation *factorisation = context;
    size_t tiles = axis_tiles(&factorisation->problem->factor.rows);
    covey_status status = COVEY_OK;
    for (size_t k = 0; k < tiles && !status; k++)
        status = submit_step(factorisation, k, tiles);
    return covey_outcome(status);
}

static void reset(void *context)
{
    const struct factorisation *factorisation = context;
    problem_reset(factorisation->problem);
}

static int info_owner(size_t tile_row, size_t tile_column, void *matrix)
{
    (void)tile_column;
    return matrix_owner(matrix, tile_row, tile_row);
}

static outcome create_infos(struct factorisation *factorisation)
{
    const struct matrix *factor = &factorisation->problem->factor;
    size_t tiles = axis_tiles(&factor->rows);
    void *infos = NULL;
    outcome result = job_agree(covey_outcome(
        covey_allocate(factorisation->runtime, COVEY_HOST, tiles * sizeof(int), &infos)));
    if (result)
        return result;
    factorisation->infos = memset(infos, 0, tiles * sizeof(int));
    covey_array_spec spec =
        COVEY_ARRAY(.name = "info", .rows = tiles, .tile_rows = 1, .element_size = sizeof(int),
                    .owner = info_owner, .ptr = infos, .user = (void *)factor);
    return job_agree(covey_outcome(
        covey_array_create(factorisation->runtime, &spec, &factorisation->info_array)));
}

outcome factor_prepare(struct factorisation *factorisation, covey_runtime *runtime,
                       const struct problem *problem, struct workload *workload)
{
    int gpus = covey_worker_count(runtime, COVEY_KIND_GPU);
    MPI_Allreduce(MPI_IN_PLACE, &gpus, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    *factorisation =
        (struct factorisation){.runtime = runtime, .problem = problem, .has_gpus = gpus > 0};
    *workload = (struct workload){.reset = reset, .submit = submit, .context = factorisation};
    outcome result = job_agree(covey_outcome(kernels_create(runtime, factorisation->kernels)));
    return result ? result : create_infos(factorisation);
}

/* From 1, or 0 if there is none. After an overflow a pivot can be NaN, which OpenBLAS lets pass. */
static size_t first_bad_pivot(const struct block *diagonal, int info)
{
    size_t end = info > 0 ? (size_t)info - 1 : diagonal->rows;
    for (size_t i = 0; i < end; i++)
        if (!(block_get(diagonal, i, i) > 0))
            return i + 1;
    return info > 0 ? (size_t)info : 0;
}

outcome factor_check_definite(const struct factorisation *factorisation, const char *name)
{
    const struct matrix *factor = &factorisation->problem->factor;
    uint64_t order = factor->rows.extent + 1;
    for (size_t k = 0; k < axis_tiles(&factor->rows); k++) {
        if (matrix_owner(factor, k, k) != factor->rank)
            continue;
        struct block diagonal = matrix_tile(factor, k, k);
        size_t pivot = first_bad_pivot(&diagonal, factorisation->infos[k]);
        if (pivot)
            order = smaller(order, diagonal.row + pivot);
    }
    MPI_Allreduce(MPI_IN_PLACE, &order, 1, MPI_UINT64_T, MPI_MIN, MPI_COMM_WORLD);
    if (order > factor->rows.extent)
        return OUTCOME_OK;
    return FAILURE(OUTCOME_USAGE,
                   "%s is not positive definite: its leading minor of order %zu is not positive",
                   name, (size_t)order);
}
