/* covey-gemm: multiplies two matrices, generated or from files, on all the job's CPUs and GPUs. */
#include "common/blas.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/report.h"
#include "gemm/multiply.h"
#include "gemm/tile.h"
#include "gemm/verify.h"
#include "matrix/files.h"
#include "matrix/sums.h"

enum { DEFAULT_SIDE = 4096 };
enum { PRECISION_SINGLE, PRECISION_DOUBLE };
enum { LAYOUT_CYCLIC, LAYOUT_RANK0 };
enum { HOME_OWNER, HOME_RANK0 };

struct gemm {
    /* The flags. Sizes are 0 and names NULL until given. */
    struct sides sides;
    size_t tile;
    int precision;
    int layout;
    int home;
    const char *a_name;
    const char *b_name;
    const char *out_name;

    struct reader a_reader;
    struct reader b_reader;
    struct product product;
    struct verifier verifier;
};

static outcome parse(struct app *app, struct gemm *gemm, int argc, char **argv)
{
    const struct flag flags[] = {
        {"n", "N", "columns of B and C (default 4096)", .count = &gemm->sides.n},
        {"m", "M", "rows of A and C (default N)", .count = &gemm->sides.m},
        {"k", "K", "columns of A and rows of B (default N)", .count = &gemm->sides.k},
        {"a", "FILE", "read A from a Matrix Market or .npy file", .text = &gemm->a_name,
         .file = FILE_OPERAND},
        {"b", "FILE", "read B likewise", .text = &gemm->b_name, .file = FILE_OPERAND},
        {"out", "FILE.npy", "write C", .text = &gemm->out_name, .file = FILE_RESULT},
        {"precision", "single|double", "of the arithmetic and of C (default double)",
         .choice = &gemm->precision},
        {"tile", "T", "side of a tile (default: to suit the workers)", .count = &gemm->tile},
        {"layout", "cyclic|rank0", "deal tiles over the ranks (default), or keep them on rank 0",
         .choice = &gemm->layout},
        {"home", "owner|rank0",
         "give each task to the owner of its tile of C (default), or to rank 0",
         .choice = &gemm->home},
        {0}};
    outcome result = app_parse(app, flags, argc, argv);
    if (result)
        return result;
    if (!gemm->a_name != !gemm->b_name)
        result = FAILURE(OUTCOME_USAGE, "give both --a and --b, or neither");
    else if (gemm->a_name && (gemm->sides.m || gemm->sides.n || gemm->sides.k))
        result = FAILURE(OUTCOME_USAGE, "the files give the sizes: leave out --m, --n and --k");
    return job_agree(result);
}

static outcome find_sides(struct gemm *gemm)
{
    if (!gemm->a_name) {
        struct sides given = gemm->sides;
        size_t n = given.n ? given.n : DEFAULT_SIDE;
        gemm->sides = (struct sides){given.m ? given.m : n, n, given.k ? given.k : n};
        return OUTCOME_OK;
    }
    const struct reader *a = &gemm->a_reader;
    const struct reader *b = &gemm->b_reader;
    outcome result = matrix_open(&gemm->a_reader, gemm->a_name);
    if (!result)
        result = matrix_open(&gemm->b_reader, gemm->b_name);
    if (result)
        return result;
    if (a->columns != b->rows)
        return FAILURE(OUTCOME_USAGE,
                       "cannot multiply %s (%zu x %zu) by %s (%zu x %zu): the first needs as many "
                       "columns as the second has rows",
                       gemm->a_name, a->rows, a->columns, gemm->b_name, b->rows, b->columns);
    gemm->sides = (struct sides){a->rows, b->columns, a->columns};
    return OUTCOME_OK;
}

static outcome check_memory(const struct gemm *gemm)
{
    struct sides sides = gemm->sides;
    char what[FAILURE_CAPACITY];
    snprintf(what, sizeof what, "multiplying %s (%zu x %zu) by %s (%zu x %zu)",
             gemm->a_name ? gemm->a_name : "A", sides.m, sides.k, gemm->b_name ? gemm->b_name : "B",
             sides.k, sides.n);
    return job_check_memory(product_bytes(&gemm->product) + verifier_bytes(sides), what);
}

static outcome create_matrices(struct app *app, struct gemm *gemm)
{
    struct grid grid = product_grid(gemm->sides);
    struct sides tile = {gemm->tile, gemm->tile, gemm->tile};
    if (!gemm->tile)
        tile = tile_choose(app->runtime, gemm->sides, grid,
                           gemm->layout == LAYOUT_RANK0 || gemm->home == HOME_RANK0);
    if (gemm->layout == LAYOUT_RANK0)
        grid = (struct grid){1, 1};
    size_t element_size = gemm->precision == PRECISION_SINGLE ? sizeof(float) : sizeof(double);
    gemm->product = product_describe(gemm->sides, tile, grid, element_size);
    gemm->product.is_generated = !gemm->a_name;
    gemm->product.home = gemm->home == HOME_RANK0 ? COVEY_RANK(0) : 0;
    progress_show("allocating");
    outcome result = check_memory(gemm);
    return result ? result : product_share(&gemm->product, app->runtime);
}

static outcome fill_matrices(const struct app *app, struct gemm *gemm)
{
    outcome result = OUTCOME_OK;
    if (gemm->a_name) {
        result = matrix_load(&gemm->product.a, &gemm->a_reader);
        if (!result)
            result = matrix_load(&gemm->product.b, &gemm->b_reader);
    } else {
        progress_show("generating");
        product_generate(&gemm->product);
    }
    if (result || app->no_verify)
        return result;
    progress_show("preparing the check");
    product_reset(&gemm->product);
    return verifier_create(&gemm->verifier, &gemm->product);
}

static outcome multiply(struct app *app, const struct gemm *gemm)
{
    struct multiplication multiplication;
    struct workload workload;
    outcome result = multiply_prepare(&multiplication, app->runtime, &gemm->product, &workload);
    if (!result)
        result = measure(app, &workload);
    if (!result && !app->no_verify) {
        progress_show("verifying");
        app->wrong = !verifier_accepts(&gemm->verifier, &gemm->product.c, "the tiled product");
    }
    return result;
}

static outcome describe(struct app *app, const struct gemm *gemm)
{
    const struct product *product = &gemm->product;
    double frobenius = 0;
    outcome result = matrix_frobenius(&product->c, &frobenius);
    report_size(app, "m", gemm->sides.m);
    report_size(app, "n", gemm->sides.n);
    report_size(app, "k", gemm->sides.k);
    report_size(app, "tile_m", axis_length(&product->c.rows, 0));
    report_size(app, "tile_n", axis_length(&product->c.columns, 0));
    report_size(app, "tile_k", axis_length(&product->a.columns, 0));
    report_text(app, "precision", gemm->precision == PRECISION_SINGLE ? "single" : "double");
    report_text(app, "openblas_core", blas_core());
    report_number(app, "frobenius", frobenius);
    report_number(app, "gflops", 1e-9 * product_flops(gemm->sides) / app->seconds);
    return result;
}

static outcome run(struct app *app, struct gemm *gemm)
{
    outcome result = find_sides(gemm);
    if (!result && gemm->out_name)
        result = matrix_can_save(gemm->out_name);
    if (!result)
        result = app_open(app);
    if (!result)
        result = create_matrices(app, gemm);
    if (!result)
        result = fill_matrices(app, gemm);
    if (!result)
        result = multiply(app, gemm);
    if (!result)
        result = describe(app, gemm);
    if (!result && gemm->out_name && !app->wrong)
        result = matrix_save(&gemm->product.c, gemm->out_name);
    return result ? result : report_print(app);
}

int main(int argc, char **argv)
{
    struct app app = {.name = "covey-gemm",
                      .summary = "Computes C += A*B on generated matrices, or C = A*B on files.",
                      .repeat = 1};
    struct gemm gemm = {.precision = PRECISION_DOUBLE, .layout = LAYOUT_CYCLIC};
    blas_make_serial();
    app_start(&app, &argc, &argv);
    outcome result = parse(&app, &gemm, argc, argv);
    if (!result)
        result = run(&app, &gemm);
    verifier_free(&gemm.verifier);
    reader_close(&gemm.b_reader);
    reader_close(&gemm.a_reader);
    return app_finish(&app, result);
}
