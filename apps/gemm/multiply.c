/* Submits the tasks of a product. */
#include "gemm/multiply.h"
#include "common/arithmetic.h"
#include "gemm/kernel.h"
#include "gemm/order.h"
#include "gemm/tile.h"

/* This many cores add tiles as fast as one GPU's link delivers them. */
enum { SUMMING_CORES = 8 };

/* How many of the two operands of step `l` the owner of C's tile (i, j) must fetch. */
static int remote_operands(const struct product *product, size_t i, size_t j, size_t l)
{
    int owner = matrix_owner(&product->c, i, j);
    return (matrix_owner(&product->a, i, l) != owner) + (matrix_owner(&product->b, l, j) != owner);
}

/* A tile starts with its most local operands, so that the others arrive behind that work. */
static size_t first_step(const struct product *product, size_t i, size_t j)
{
    struct grid grid = {product->c.rows.grid, product->c.columns.grid};
    size_t period = smaller(grid_depth_sharers(grid), axis_tiles(&product->a.columns));
    size_t best = 0;
    for (size_t l = 1; l < period; l++)
        if (remote_operands(product, i, j, l) < remote_operands(product, i, j, best))
            best = l;
    return best;
}

struct submission {
    const struct multiplication *multiplication;
    covey_status status;
};

static covey_status submit_sum(const struct multiplication *multiplication, covey_handle *part,
                               covey_handle *c)
{
    return covey_submit(
        multiplication->runtime,
        &COVEY_TASK(multiplication->sum, COVEY_USES(COVEY_READ(part), COVEY_UPDATE(c))));
}

static bool submit_step(struct sides place, void *context)
{
    struct submission *submission = context;
    const struct multiplication *multiplication = submission->multiplication;
    const struct product *product = multiplication->product;
    size_t depth = axis_tiles(&product->a.columns);
    size_t l = (first_step(product, place.m, place.n) + place.k) % depth;
    covey_handle *a = covey_tile(product->a.array, place.m, l);
    covey_handle *b = covey_tile(product->b.array, l, place.n);
    covey_handle *c = covey_tile(product->c.array, place.m, place.n);
    covey_handle *part = covey_tile(multiplication->corner, place.m, place.n);
    bool overwrites = place.k == 0 && (part || !product->is_generated);
    struct gemm_arguments arguments = {.beta = overwrites ? 0 : 1};
    covey_use result = {part ? part : c, overwrites ? COVEY_MODE_WRITE : COVEY_MODE_UPDATE};
    submission->status = covey_submit(multiplication->runtime,
                                      &COVEY_TASK(multiplication->kernel,
                                                  COVEY_USES(COVEY_READ(a), COVEY_READ(b), result),
                                                  COVEY_ARGS(arguments), .home = product->home));
    if (!submission->status && part && place.k == depth - 1)
        submission->status = submit_sum(multiplication, part, c);
    return submission->status == COVEY_OK;
}

static outcome submit(void *context)
{
    const struct multiplication *multiplication = context;
    const struct product *product = multiplication->product;
    struct submission submission = {.multiplication = multiplication};
    order_visit(product, multiplication->pool_bytes,
                product->is_generated && !multiplication->corner, submit_step, &submission);
    return covey_outcome(submission.status);
}

static int corner_owner(size_t tile_row, size_t tile_column, void *c)
{
    return matrix_owner(c, tile_row, tile_column);
}

/* A GPU starts out waiting for its link while the CPUs idle. So the first tiles are multiplied
 * into a buffer, which needs no copy in, and the CPUs add that to C. */
static outcome create_corner(struct multiplication *multiplication)
{
    covey_runtime *runtime = multiplication->runtime;
    const struct matrix *c = &multiplication->product->c;
    struct sides tiles = order_corner(multiplication->product, multiplication->pool_bytes);
    int gpus = covey_worker_count(runtime, COVEY_KIND_GPU);
    int helps = multiplication->product->is_generated && tiles.m > 0 && gpus > 0 &&
                covey_worker_count(runtime, COVEY_KIND_CPU) >= SUMMING_CORES * gpus;
    MPI_Allreduce(MPI_IN_PLACE, &helps, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (!helps)
        return OUTCOME_OK;
    covey_array_spec spec =
        COVEY_ARRAY(.name = "corner of A*B", .rows = tiles.m * c->rows.tile,
                    .columns = tiles.n * c->columns.tile, .tile_rows = c->rows.tile,
                    .tile_columns = c->columns.tile, .element_size = c->element_size,
                    .owner = corner_owner, .user = (void *)c);
    covey_status status = covey_array_create(runtime, &spec, &multiplication->corner);
    return job_agree(
        covey_outcome(status ? status : sum_kernel_create(runtime, &multiplication->sum)));
}

static void reset(void *context)
{
    const struct multiplication *multiplication = context;
    product_reset(multiplication->product);
}

outcome multiply_prepare(struct multiplication *multiplication, covey_runtime *runtime,
                         const struct product *product, struct workload *workload)
{
    *multiplication = (struct multiplication){
        .runtime = runtime, .product = product, .pool_bytes = tile_pool_bytes(runtime)};
    *workload = (struct workload){.reset = reset, .submit = submit, .context = multiplication};
    outcome result = job_agree(covey_outcome(
        gemm_kernel_create(runtime, product->c.element_size, &multiplication->kernel)));
    return result ? result : create_corner(multiplication);
}
