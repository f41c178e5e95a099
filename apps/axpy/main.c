/* covey-axpy: y += a·x on pairs of vectors that are dealt over the ranks, one task a pair. */
#include "axpy/kernel.h"
#include "axpy/partitions.h"
#include "common/measure.h"
#include "common/progress.h"
#include "common/report.h"
#include "matrix/fill.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>

enum { SEED_X = 1, SEED_Y };

static const double factor = 3.14;

/* Each vector is a column, and a tile, of its matrix. */
struct axpy {
    covey_runtime *runtime;
    covey_kernel *kernel;
    covey_context *context;
    struct matrix x;
    struct matrix y;
};

static int axpy_cpu(const covey_call *call)
{
    double a = *(const double *)call->args;
    const double *restrict x = call->data[0].ptr;
    double *restrict y = call->data[1].ptr;
    for (size_t i = 0; i < call->data[1].rows; i++)
        y[i] += a * x[i];
    return 0;
}

static double axpy_work(const covey_call *call)
{
    return 2 * (double)call->data[1].rows;
}

static outcome create(struct axpy *axpy, size_t length, size_t vectors)
{
    axpy->x = (struct matrix){.name = "x",
                              .rows = {length, length, 1},
                              .columns = {vectors, 1, (size_t)job_rank_count()},
                              .element_size = sizeof(double),
                              .rank = job_rank()};
    axpy->y = axpy->x;
    axpy->y.name = "y";
    covey_kernel_spec spec = COVEY_KERNEL(.name = "axpy", .cpu = axpy_cpu, .cuda = axpy_cuda,
                                          .work = axpy_work, .is_movable = true);
    outcome result = matrix_check_tiles(&axpy->x);
    if (!result)
        result = job_check_memory(2 * matrix_bytes(&axpy->x), "this --n with these --vectors");
    if (!result)
        result = matrix_share(&axpy->x, axpy->runtime);
    if (!result)
        result = matrix_share(&axpy->y, axpy->runtime);
    if (!result)
        result = job_agree(covey_outcome(covey_kernel_create(axpy->runtime, &spec, &axpy->kernel)));
    if (!result)
        matrix_fill_random(&axpy->x, SEED_X);
    return result;
}

static void reset(void *context)
{
    const struct axpy *axpy = context;
    matrix_fill_random(&axpy->y, SEED_Y);
}

static outcome submit(void *context)
{
    const struct axpy *axpy = context;
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < axpy->y.columns.extent && !status; i++) {
        covey_handle *x = covey_tile(axpy->x.array, 0, i);
        covey_handle *y = covey_tile(axpy->y.array, 0, i);
        status = covey_submit(axpy->runtime,
                              &COVEY_TASK(axpy->kernel, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(y)),
                                          COVEY_ARGS(factor), .context = axpy->context));
    }
    return covey_outcome(status);
}

static void count_wrong(const struct block *block, const void *context)
{
    atomic_size_t *const *total = context;
    size_t wrong = 0;
    for (size_t j = 0; j < block->columns; j++) {
        for (size_t i = 0; i < block->rows; i++) {
            double term = factor * random_element(SEED_X, block->row + i, block->column + j);
            double initial = random_element(SEED_Y, block->row + i, block->column + j);
            /* Two roundings here and up to two in the kernel. NaN fails the comparison. */
            double tolerance = 2 * DBL_EPSILON * (fabs(initial) + fabs(term));
            wrong += !(fabs(block_get(block, i, j) - (initial + term)) <= tolerance);
        }
    }
    **total += wrong;
}

static bool is_right(const struct axpy *axpy)
{
    atomic_size_t count = 0;
    atomic_size_t *total = &count;
    matrix_visit_by_rows(&axpy->y, count_wrong, &total);
    size_t wrong = count;
    outcome verdict = OUTCOME_OK;
    if (wrong > 0)
        verdict = FAILURE(OUTCOME_FAILED, "wrong result: %zu elements of y on rank %d", wrong,
                          job_rank());
    return job_agree(verdict) == OUTCOME_OK;
}

static outcome run(struct app *app, size_t length, size_t vectors,
                   const struct partitions *partitions)
{
    struct axpy axpy = {.runtime = app->runtime, .context = partitions->parent};
    progress_show("generating");
    outcome result = create(&axpy, length, vectors);
    if (!result)
        result =
            measure(app, &(struct workload){.reset = reset, .submit = submit, .context = &axpy});
    if (result)
        return result;
    progress_show("verifying");
    app->wrong = !app->no_verify && !is_right(&axpy);

    /* Each element is read from x, read from y and written to y. */
    double bytes = 3 * (double)length * (double)vectors * sizeof(double);
    report_size(app, "n", length);
    report_size(app, "vectors", vectors);
    if (partitions->count)
        partitions_report(partitions, app);
    report_number(app, "gbytes_per_s", 1e-9 * bytes / app->seconds);
    return report_print(app);
}

int main(int argc, char **argv)
{
    struct app app = {.name = "covey-axpy",
                      .summary = "Computes y += a*x on pairs of vectors, one task for each pair.",
                      .repeat = 1};
    size_t length = 1 << 20;
    size_t vectors = 0;
    const char *sms = NULL;
    struct partitions partitions = {0};
    const struct flag flags[] = {
        {"n", "N", "doubles in each vector (default 1048576)", .count = &length},
        {"vectors", "V", "pairs of vectors (default 32; with --sms 100)", .count = &vectors},
        {"sms", "A,B", "run in partitions of a GPU with so many SMs each", .text = &sms},
        {0}};
    app_start(&app, &argc, &argv);
    outcome result = app_parse(&app, flags, argc, argv);
    if (!result && sms)
        result = partitions_parse(&partitions, sms);
    if (!result)
        result = app_open(&app);
    if (!result && sms)
        result = job_agree(partitions_create(&partitions, app.runtime));
    if (!result)
        result = run(&app, length, vectors ? vectors : sms ? 100 : 32, &partitions);
    return app_finish(&app, result);
}
