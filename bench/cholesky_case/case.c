/* The cholesky case. */
#include "cases.h"
#include "cholesky/tile.h"
#include "cholesky/verify.h"
#include "cholesky_case/contenders.h"
#include "common/arithmetic.h"
#include "common/blas.h"
#include "common/progress.h"
#include "common/report.h"
#include "region.h"

#include <math.h>

struct cholesky_method {
    cholesky_function *factor;
    bool is_solo; /* Rank 0 has the whole matrix, in one tile. */
};

static const struct cholesky_method COVEY = {cholesky_covey, false};
static const struct cholesky_method DPOTRF = {cholesky_dpotrf, true};
static const struct cholesky_method CUSOLVER = {cholesky_cusolver, true};
static const struct cholesky_method CUSOLVER_RESIDENT = {cholesky_cusolver_resident, true};

struct cholesky_bench {
    struct app *app;
    size_t n;
    size_t tile;
    struct machine machine;
    struct gpu_solver gpu_solver;
    struct region region;
    struct factor_check check;
};

static struct problem lay_out(const struct cholesky_bench *bench,
                              const struct cholesky_method *method)
{
    struct problem problem =
        method->is_solo ? problem_describe(bench->n, bench->n, 1)
                        : problem_describe(bench->n, bench->tile, (size_t)job_rank_count());
    problem.factor.storage = bench->region.memory;
    return problem;
}

static outcome run_trial(void *context, const struct trial *trial, double *seconds)
{
    struct cholesky_bench *bench = context;
    const struct cholesky_method *method = trial->contender->method;
    struct cholesky_run run = {.app = bench->app,
                               .machine = &bench->machine,
                               .gpu_solver = &bench->gpu_solver,
                               .problem = lay_out(bench, method),
                               .counts = trial->counts};
    outcome result = !method->is_solo || solo_begin() ? method->factor(&run, seconds) : OUTCOME_OK;
    if (method->is_solo)
        result = solo_end(result, seconds);
    double residual = 0;
    if (!result && trial->counts && !bench->app->no_verify &&
        !factor_check_accepts(&bench->check, &run.problem.factor, trial->contender->name,
                              &residual))
        bench->app->wrong = true;
    return result;
}

static outcome allocate(struct cholesky_bench *bench, const struct contest *contest)
{
    double bytes = 0;
    for (size_t i = 0; i < contest->count; i++) {
        struct problem problem = lay_out(bench, contest->contenders[i].method);
        if (contender_runs(&contest->contenders[i]))
            bytes = fmax(bytes, matrix_bytes(&problem.factor));
    }
    outcome result = job_check_memory(bytes + factor_check_bytes(bench->n), "this --n");
    return result ? result : region_allocate(&bench->region, &bench->machine, (size_t)bytes);
}

static outcome prepare_check(struct cholesky_bench *bench)
{
    progress_show("preparing the check");
    struct problem problem = lay_out(bench, &COVEY);
    problem_reset(&problem);
    return factor_check_create(&bench->check, &problem.factor);
}

static outcome compete(struct cholesky_bench *bench, const char *baselines)
{
    const struct machine *machine = &bench->machine;
    const char *missing_gpu =
        machine_missing_gpu(machine, (double)bench->n * (double)bench->n * sizeof(double));
    struct contender lineup[] = {
        {.name = "covey", .method = &COVEY},
        {"dpotrf", &DPOTRF, machine->is_one_host ? NULL : "the job spans several hosts",
         .on_request = machine->job_has_gpu},
        {"cusolver", &CUSOLVER, missing_gpu, .on_request = !machine->job_has_gpu},
        {"cusolver_resident", &CUSOLVER_RESIDENT, missing_gpu,
         .on_request = !machine->job_has_gpu}};
    struct contest contest = {.app = bench->app,
                              .contenders = lineup,
                              .count = COUNT_OF(lineup),
                              .run = run_trial,
                              .context = bench,
                              .unit = "GFLOP/s",
                              .amount = 1e-9 * problem_flops(bench->n),
                              .is_rate = true};
    outcome result = contest_select(&contest, baselines);
    if (!result)
        result = allocate(bench, &contest);
    if (!result && !bench->app->no_verify)
        result = prepare_check(bench);
    return result ? result : contest_run(&contest);
}

static outcome survey(struct cholesky_bench *bench)
{
    outcome result = app_open(bench->app);
    if (result)
        return result;
    machine_survey(&bench->machine, bench->app->runtime);
    if (!bench->tile)
        bench->tile = factor_tile_choose(bench->app->runtime, bench->n);
    return app_close(bench->app, OUTCOME_OK);
}

static outcome report(const struct cholesky_bench *bench)
{
    struct app *app = bench->app;
    report_size(app, "n", bench->n);
    report_size(app, "tile", smaller(bench->tile, bench->n));
    report_size(app, "cpu_workers", (size_t)bench->machine.job_threads);
    report_text(app, "openblas_core", blas_core());
    return report_print(app);
}

outcome cholesky_case(struct app *app, int argc, char **argv)
{
    struct cholesky_bench bench = {.app = app, .n = 8192};
    const char *baselines = NULL;
    const struct flag flags[] = {
        {"n", "N", "side of the matrix (default 8192)", .count = &bench.n},
        {"tile", "T", "side of Covey's tiles (default: as covey-cholesky)", .count = &bench.tile},
        BASELINES_FLAG(&baselines),
        {0}};
    outcome result = app_parse(app, flags, argc, argv);
    if (!result)
        result = survey(&bench);
    if (!result)
        result = compete(&bench, baselines);
    if (!result)
        result = report(&bench);

    factor_check_free(&bench.check);
    if (gpu_solver_close)
        gpu_solver_close(&bench.gpu_solver);
    region_free(&bench.region);
    return result;
}
