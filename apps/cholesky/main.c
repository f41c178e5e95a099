/* covey-cholesky: factors a symmetric positive definite matrix, generated or from a file, on all
 * the job's CPUs and GPUs. */
#include "cholesky/factor.h"
#include "cholesky/tile.h"
#include "cholesky/verify.h"
#include "common/blas.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/report.h"
#include "matrix/files.h"

#include <math.h>

enum { DEFAULT_SIDE = 4096 };
enum { LAYOUT_CYCLIC, LAYOUT_RANK0 };

struct cholesky {
    /* The flags. Sizes are 0 and names NULL until given. */
    size_t n;
    size_t tile;
    int layout;
    const char *a_name;
    const char *out_name;

    struct reader reader;
    struct problem problem;
    struct factor_check check;
    double residual;
};

static outcome parse(struct app *app, struct cholesky *cholesky, int argc, char **argv)
{
    const struct flag flags[] = {
        {"n", "N", "side of a generated A (default 4096)", .count = &cholesky->n},
        {"a", "FILE", "read A from a Matrix Market or .npy file", .text = &cholesky->a_name,
         .file = FILE_OPERAND},
        {"out", "FILE.npy", "write L", .text = &cholesky->out_name, .file = FILE_RESULT},
        {"tile", "T", "side of a tile (default: to suit the workers)", .count = &cholesky->tile},
        {"layout", "cyclic|rank0", "deal tiles over the ranks (default), or keep them on rank 0",
         .choice = &cholesky->layout},
        {0}};
    outcome result = app_parse(app, flags, argc, argv);
    if (result)
        return result;
    if (cholesky->a_name && cholesky->n)
        result = FAILURE(OUTCOME_USAGE, "the file gives the size: leave out --n");
    return job_agree(result);
}

static const char *matrix_name(const struct cholesky *cholesky)
{
    return cholesky->a_name ? cholesky->a_name : "A";
}

static outcome find_side(struct cholesky *cholesky)
{
    if (!cholesky->a_name) {
        cholesky->n = cholesky->n ? cholesky->n : DEFAULT_SIDE;
        return OUTCOME_OK;
    }
    struct reader *reader = &cholesky->reader;
    outcome result = matrix_open(reader, cholesky->a_name);
    if (!result && reader->rows != reader->columns)
        result = FAILURE(OUTCOME_USAGE, "%s is not square: it is %zu x %zu", cholesky->a_name,
                         reader->rows, reader->columns);
    cholesky->n = reader->rows;
    return result;
}

static outcome check_memory(const struct cholesky *cholesky)
{
    char what[FAILURE_CAPACITY];
    snprintf(what, sizeof what, "factoring %s (%zu x %zu)", matrix_name(cholesky), cholesky->n,
             cholesky->n);
    double copies = cholesky->a_name ? 2 : 1;
    return job_check_memory(
        copies * matrix_bytes(&cholesky->problem.factor) + factor_check_bytes(cholesky->n), what);
}

static outcome create_problem(struct app *app, struct cholesky *cholesky)
{
    struct problem *problem = &cholesky->problem;
    size_t tile = cholesky->tile ? cholesky->tile : factor_tile_choose(app->runtime, cholesky->n);
    size_t ranks = cholesky->layout == LAYOUT_RANK0 ? 1 : (size_t)job_rank_count();
    *problem = problem_describe(cholesky->n, tile, ranks);
    progress_show("allocating");
    outcome result = check_memory(cholesky);
    if (!result)
        result = matrix_check_tiles(&problem->factor);
    if (!result)
        result = matrix_share(&problem->factor, app->runtime);
    if (!result && cholesky->a_name)
        result = problem_load(problem, &cholesky->reader);
    if (result || app->no_verify)
        return result;
    progress_show("preparing the check");
    problem_reset(problem);
    return factor_check_create(&cholesky->check, &problem->factor);
}

static outcome factor(struct app *app, struct cholesky *cholesky)
{
    struct factorisation factorisation;
    struct workload workload;
    outcome result = factor_prepare(&factorisation, app->runtime, &cholesky->problem, &workload);
    if (!result)
        result = measure(app, &workload);
    if (!result)
        result = factor_check_definite(&factorisation, matrix_name(cholesky));
    if (!result && !app->no_verify) {
        progress_show("verifying");
        app->wrong = !factor_check_accepts(&cholesky->check, &cholesky->problem.factor,
                                           "the tiled factorisation", &cholesky->residual);
    }
    return result;
}

static outcome report(struct app *app, const struct cholesky *cholesky)
{
    report_size(app, "n", cholesky->n);
    report_size(app, "tile", axis_length(&cholesky->problem.factor.rows, 0));
    report_text(app, "openblas_core", blas_core());
    report_number(app, "residual", cholesky->residual);
    report_number(app, "gflops", 1e-9 * problem_flops(cholesky->n) / app->seconds);
    return report_print(app);
}

static outcome run(struct app *app, struct cholesky *cholesky)
{
    outcome result = find_side(cholesky);
    if (!result && cholesky->out_name)
        result = matrix_can_save(cholesky->out_name);
    if (!result)
        result = app_open(app);
    if (!result)
        result = create_problem(app, cholesky);
    if (!result)
        result = factor(app, cholesky);
    if (!result && cholesky->out_name && !app->wrong)
        result = matrix_save(&cholesky->problem.factor, cholesky->out_name);
    return result ? result : report(app, cholesky);
}

int main(int argc, char **argv)
{
    struct app app = {.name = "covey-cholesky",
                      .summary = "Finds the lower triangular L for which A = L*L', where A is "
                                 "symmetric and positive definite.",
                      .repeat = 1};
    struct cholesky cholesky = {.layout = LAYOUT_CYCLIC, .residual = NAN};
    blas_make_serial();
    app_start(&app, &argc, &argv);
    outcome result = parse(&app, &cholesky, argc, argv);
    if (!result)
        result = run(&app, &cholesky);
    factor_check_free(&cholesky.check);
    problem_free(&cholesky.problem);
    reader_close(&cholesky.reader);
    return app_finish(&app, result);
}
