/* Chooses the tiles of a product, and submits its tasks. */
#include "gemm/multiply.h"
#include "common/arithmetic.h"
#include "gemm/kernel.h"
#include "gemm/order.h"

enum {
    /* cuBLAS is at full speed from here up, and larger tiles delay the first and last copies. */
    GPU_TILE = 2048,
    GPU_ALIGNMENT = 64,
    /* OpenBLAS repacks its operands in every call, so it gains from size until about here. */
    LARGEST_CPU_TILE = 4096,
    CPU_ALIGNMENT = 8,
    /* Below this, sharing out the work costs more than doing it. */
    SMALLEST_TILE = 32,
};

/* The tile that cuts `extent` into `parts` nearly equal pieces, aligned if that leaves the last
 * piece nearly as long as the others. */
static size_t cut(size_t extent, size_t parts, size_t alignment)
{
    parts = smaller(parts, divide_up(extent, SMALLEST_TILE));
    size_t tile = divide_up(extent, parts);
    size_t aligned = round_up(tile, alignment);
    return parts > 1 && (aligned - tile) * parts <= tile / 8 ? aligned : tile;
}

static size_t cut_for_gpus(size_t extent, size_t ranks)
{
    size_t parts = larger((extent + GPU_TILE / 2) / GPU_TILE, 1);
    return cut(extent, round_up(parts, ranks), GPU_ALIGNMENT);
}

/* Into the fewest pieces that `sharers` can share equally. */
static size_t cut_for_cpus(size_t extent, size_t sharers)
{
    return cut(extent, round_up(divide_up(extent, LARGEST_CPU_TILE), sharers), CPU_ALIGNMENT);
}

/* A's columns are dealt over the grid's columns, and B's rows over its rows. */
static size_t depth_sharers(struct grid grid)
{
    size_t multiple = grid.columns;
    while (multiple % grid.rows != 0)
        multiple += grid.columns;
    return multiple;
}

/* Treats a rank's workers as a finer grid, the one on which they repack the least. */
static struct sides tile_for_cpus(struct sides sides, struct grid grid, size_t workers)
{
    struct sides best = {0};
    for (size_t down = 1; down <= workers; down++) {
        if (workers % down != 0)
            continue;
        struct sides tile = {cut_for_cpus(sides.m, grid.rows * down),
                             cut_for_cpus(sides.n, grid.columns * (workers / down)),
                             cut_for_cpus(sides.k, depth_sharers(grid))};
        if (down == 1 || tile.m + tile.n < best.m + best.n)
            best = tile;
    }
    return best;
}

struct sides multiply_choose_tile(const covey_runtime *runtime, struct sides sides,
                                  struct grid grid)
{
    int most[] = {covey_worker_count(runtime, COVEY_KIND_CPU),
                  covey_worker_count(runtime, COVEY_KIND_GPU)};
    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (most[1] == 0)
        return tile_for_cpus(sides, grid, larger((size_t)most[0], 1));
    return (struct sides){cut_for_gpus(sides.m, grid.rows), cut_for_gpus(sides.n, grid.columns),
                          cut_for_gpus(sides.k, depth_sharers(grid))};
}

/* How many of the two operands of step `l` the owner of C's tile (i, j) must fetch. */
static int remote_operands(const struct product *product, size_t i, size_t j, size_t l)
{
    int owner = matrix_owner(&product->c, i, j);
    return (matrix_owner(&product->a, i, l) != owner) + (matrix_owner(&product->b, l, j) != owner);
}

static struct grid grid_of(const struct product *product)
{
    return (struct grid){product->c.rows.grid, product->c.columns.grid};
}

/* A tile starts with its most local operands, so that the others arrive behind that work. */
static size_t first_step(const struct product *product, size_t i, size_t j)
{
    size_t period = smaller(depth_sharers(grid_of(product)), axis_tiles(&product->a.columns));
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

static bool submit_step(struct sides place, void *context)
{
    struct submission *submission = context;
    const struct multiplication *multiplication = submission->multiplication;
    const struct product *product = multiplication->product;
    size_t l = (first_step(product, place.m, place.n) + place.k) % axis_tiles(&product->a.columns);
    bool overwrites = place.k == 0 && !product->is_generated;
    struct gemm_arguments arguments = {.beta = overwrites ? 0 : 1};
    covey_handle *a = covey_tile(product->a.array, place.m, l);
    covey_handle *b = covey_tile(product->b.array, l, place.n);
    covey_handle *c = covey_tile(product->c.array, place.m, place.n);
    covey_use result = overwrites ? COVEY_WRITE(c) : COVEY_UPDATE(c);
    submission->status = covey_submit(multiplication->runtime,
                                      &COVEY_TASK(multiplication->kernel,
                                                  COVEY_USES(COVEY_READ(a), COVEY_READ(b), result),
                                                  COVEY_ARGS(arguments)));
    return submission->status == COVEY_OK;
}

static outcome submit(void *context)
{
    struct submission submission = {.multiplication = context};
    const struct product *product = submission.multiplication->product;
    const struct axis *m = &product->c.rows;
    const struct axis *n = &product->c.columns;
    const struct axis *k = &product->a.columns;
    order_visit((struct sides){axis_tiles(m), axis_tiles(n), axis_tiles(k)},
                (struct sides){m->tile, n->tile, k->tile}, grid_of(product), submit_step,
                &submission);
    return covey_outcome(submission.status);
}

static void reset(void *context)
{
    const struct multiplication *multiplication = context;
    product_reset(multiplication->product);
}

outcome multiply_prepare(struct multiplication *multiplication, covey_runtime *runtime,
                         const struct product *product, struct workload *workload)
{
    *multiplication = (struct multiplication){.runtime = runtime, .product = product};
    *workload = (struct workload){.reset = reset, .submit = submit, .context = multiplication};
    return job_agree(covey_outcome(
        gemm_kernel_create(runtime, product->c.element_size, &multiplication->kernel)));
}
