/* The gemm case. */
#include "cases.h"
#include "common/arithmetic.h"
#include "common/blas.h"
#include "common/progress.h"
#include "common/report.h"
#include "gemm/tile.h"
#include "gemm/verify.h"
#include "gemm_case/lineup.h"
#include "region.h"

#include <math.h>

struct gemm_bench {
    struct app *app;
    struct sides sides;
    size_t tile; /* From --tile, or 0. */
    struct sides covey_tile;
    struct machine machine;
    struct gpu_libraries gpu_libraries;
    struct region region;
    size_t matrix_room; /* The bytes of the region for each of the three matrices. */
    struct verifier verifier;
};

static struct product lay_out(const struct gemm_bench *bench, enum layout layout, size_t block)
{
    struct sides tile = {block, block, block};
    struct grid grid = product_grid(bench->sides);
    if (layout == LAYOUT_COVEY)
        tile = bench->covey_tile;
    if (layout == LAYOUT_WHOLE) {
        tile = bench->sides;
        grid = (struct grid){1, 1};
    }
    struct product product = product_describe(bench->sides, tile, grid, sizeof(double));
    product.a.is_interleaved = layout == LAYOUT_SCALAPACK;
    product.b.is_interleaved = layout == LAYOUT_SCALAPACK;
    product.c.is_interleaved = layout == LAYOUT_SCALAPACK;
    return product;
}

static struct product generate(const struct gemm_bench *bench, enum layout layout, size_t block)
{
    struct product product = lay_out(bench, layout, block);
    product.a.storage = bench->region.memory;
    product.b.storage = bench->region.memory + bench->matrix_room;
    product.c.storage = bench->region.memory + 2 * bench->matrix_room;
    product_generate(&product);
    product_reset(&product);
    return product;
}

/* The most that this rank stores of one matrix for a contender, whatever block it gets. */
static double room_for(const struct gemm_bench *bench, const struct contender *contender)
{
    const struct gemm_method *method = contender->method;
    double room = 0;
    for (size_t i = 0; i < MOST_BLOCKS && (i == 0 || contender->blocks[i]); i++) {
        struct product product = lay_out(bench, method->layout, contender->blocks[i]);
        room = fmax(room, fmax(matrix_bytes(&product.a), matrix_bytes(&product.b)));
        room = fmax(room, matrix_bytes(&product.c));
    }
    return room;
}

static outcome allocate(struct gemm_bench *bench, const struct contest *contest)
{
    double room = 1;
    for (size_t i = 0; i < contest->count; i++)
        if (contender_runs(&contest->contenders[i]))
            room = fmax(room, room_for(bench, &contest->contenders[i]));
    outcome result = job_check_memory(3 * room + verifier_bytes(bench->sides), "this --n");
    if (result)
        return result;
    bench->matrix_room = round_up((size_t)room, HUGE_PAGE);
    return region_allocate(&bench->region, &bench->machine, 3 * bench->matrix_room);
}

static outcome run_trial(void *context, const struct trial *trial, double *seconds)
{
    struct gemm_bench *bench = context;
    const struct gemm_method *method = trial->contender->method;
    struct gemm_run run = {.app = bench->app,
                           .machine = &bench->machine,
                           .gpu_libraries = &bench->gpu_libraries,
                           .product = generate(bench, method->layout, trial->block),
                           .block = trial->block,
                           .counts = trial->counts};
    bool is_solo = method->layout == LAYOUT_WHOLE;
    outcome result = !is_solo || solo_begin() ? method->multiply(&run, seconds) : OUTCOME_OK;
    if (is_solo)
        result = solo_end(result, seconds);
    if (!result && trial->counts && !bench->app->no_verify &&
        !verifier_accepts(&bench->verifier, &run.product.c, trial->contender->name))
        bench->app->wrong = true;
    return result;
}

static outcome survey(struct gemm_bench *bench)
{
    outcome result = app_open(bench->app);
    if (result)
        return result;
    const covey_runtime *runtime = bench->app->runtime;
    machine_survey(&bench->machine, runtime);
    bench->covey_tile = (struct sides){bench->tile, bench->tile, bench->tile};
    if (!bench->tile)
        bench->covey_tile = tile_choose(runtime, bench->sides, product_grid(bench->sides), false);
    return app_close(bench->app, OUTCOME_OK);
}

static outcome prepare_check(struct gemm_bench *bench)
{
    progress_show("preparing the check");
    struct product product = generate(bench, LAYOUT_COVEY, 0);
    return verifier_create(&bench->verifier, &product);
}

static outcome compete(struct gemm_bench *bench, const char *baselines)
{
    struct contender lineup[LINEUP_SIZE];
    lineup_fill(lineup, &bench->machine, bench->sides.n);
    struct contest contest = {.app = bench->app,
                              .contenders = lineup,
                              .count = LINEUP_SIZE,
                              .run = run_trial,
                              .context = bench,
                              .unit = "GFLOP/s",
                              .amount = 1e-9 * product_flops(bench->sides),
                              .is_rate = true};
    outcome result = contest_select(&contest, baselines);
    if (!result)
        result = allocate(bench, &contest);
    if (!result && !bench->app->no_verify)
        result = prepare_check(bench);
    return result ? result : contest_run(&contest);
}

static outcome report(const struct gemm_bench *bench)
{
    struct app *app = bench->app;
    report_size(app, "n", bench->sides.n);
    report_size(app, "tile_m", bench->covey_tile.m);
    report_size(app, "tile_n", bench->covey_tile.n);
    report_size(app, "tile_k", bench->covey_tile.k);
    report_size(app, "cpu_workers", (size_t)bench->machine.job_threads);
    report_text(app, "openblas_core", blas_core());
    return report_print(app);
}

outcome gemm_case(struct app *app, int argc, char **argv)
{
    size_t n = 4096;
    size_t tile = 0;
    const char *baselines = NULL;
    const struct flag flags[] = {
        {"n", "N", "side of the matrices (default 4096)", .count = &n},
        {"tile", "T", "side of Covey's tiles (default: as covey-gemm)", .count = &tile},
        BASELINES_FLAG(&baselines),
        {0}};
    outcome result = app_parse(app, flags, argc, argv);
    struct gemm_bench bench = {.app = app, .sides = {n, n, n}, .tile = tile};
    if (!result)
        result = survey(&bench);
    if (!result)
        result = compete(&bench, baselines);
    if (!result)
        result = report(&bench);

    verifier_free(&bench.verifier);
    if (gpu_libraries_close)
        gpu_libraries_close(&bench.gpu_libraries);
    region_free(&bench.region);
    return result;
}
