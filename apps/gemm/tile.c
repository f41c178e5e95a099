/* Chooses the tiles of a product. */
#include "gemm/tile.h"
#include "common/arithmetic.h"

#include <stdint.h>

enum {
    /* cuBLAS is at full speed from here up, and larger tiles delay the first and last copies. */
    GPU_TILE = 2048,
    /* With fewer tiles in a pool, those of the tasks in flight leave no room to keep any. */
    LEAST_TILES_IN_POOL = 64,
    SMALLEST_GPU_TILE = 256,
    GPU_ALIGNMENT = 64,
    /* OpenBLAS repacks its operands in every call, so it gains from size until about here. */
    LARGEST_CPU_TILE = 4096,
    /* It works through the depth in slices anyway, so a shallow step costs nothing. */
    DEEPEST_CPU_STEP = 768,
    /* Below this side, halving tiles costs more in repacking than the balancer gains by it. */
    SMALLEST_HALVED_TILE = 1024,
    CPU_ALIGNMENT = 8,
    /* Below this, sharing out the work costs more than doing it. */
    SMALLEST_TILE = 32,
};

/* The tile that cuts `extent` into `parts` nearly equal pieces, aligned if that leaves the last
 * piece nearly as long as the others. */
static size_t cut(size_t extent, size_t parts, size_t alignment)
{
    parts = larger(smaller(parts, divide_up(extent, SMALLEST_TILE)), 1);
    size_t tile = divide_up(extent, parts);
    size_t aligned = round_up(tile, alignment);
    return parts > 1 && (aligned - tile) * parts <= tile / 8 ? aligned : tile;
}

size_t tile_pool_bytes(const covey_runtime *runtime)
{
    int64_t least = INT64_MAX;
    const covey_worker *worker;
    for (int i = 0; (worker = covey_worker_at(runtime, i)); i++)
        if (worker->kind == COVEY_KIND_GPU && (int64_t)worker->memory_bytes < least)
            least = (int64_t)worker->memory_bytes;
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    return least == INT64_MAX ? SIZE_MAX : (size_t)least;
}

static size_t side_for_pool(size_t bytes)
{
    size_t side = GPU_TILE;
    while (side > SMALLEST_GPU_TILE && LEAST_TILES_IN_POOL * side * side * sizeof(double) > bytes)
        side /= 2;
    return side;
}

static size_t cut_for_gpus(size_t extent, size_t side, size_t ranks)
{
    size_t parts = larger((extent + side / 2) / side, 1);
    return cut(extent, round_up(parts, ranks), GPU_ALIGNMENT);
}

/* Into the fewest pieces that `sharers` can share equally. */
static size_t cut_for_cpus(size_t extent, size_t longest, size_t sharers)
{
    return cut(extent, round_up(divide_up(extent, longest), sharers), CPU_ALIGNMENT);
}

/* Cuts a rank's part of C into `shares`, in the way that repacks the least. */
static struct sides tile_for_shares(struct sides sides, struct grid grid, size_t shares)
{
    struct sides best = {0};
    for (size_t down = 1; down <= shares; down++) {
        if (shares % down != 0)
            continue;
        struct sides tile = {
            cut_for_cpus(sides.m, LARGEST_CPU_TILE, grid.rows * down),
            cut_for_cpus(sides.n, LARGEST_CPU_TILE, grid.columns * (shares / down)),
            cut_for_cpus(sides.k, DEEPEST_CPU_STEP, grid_depth_sharers(grid))};
        if (down == 1 || tile.m + tile.n < best.m + best.n)
            best = tile;
    }
    return best;
}

/* Two tiles for each worker cost 3% more in repacking than one. They pay where tasks must migrate,
 * since the first can start sooner, and a rank that is short of work has more to ask for. */
static struct sides tile_for_cpus(struct sides sides, struct grid grid, size_t workers,
                                  bool is_on_rank0)
{
    struct sides halved = tile_for_shares(sides, grid, 2 * workers);
    bool must_migrate = is_on_rank0 && grid.rows * grid.columns > 1;
    return must_migrate && smaller(halved.m, halved.n) >= SMALLEST_HALVED_TILE
               ? halved
               : tile_for_shares(sides, grid, workers);
}

struct sides tile_choose(const covey_runtime *runtime, struct sides sides, struct grid grid,
                         bool is_on_rank0)
{
    int most[] = {covey_worker_count(runtime, COVEY_KIND_CPU),
                  covey_worker_count(runtime, COVEY_KIND_GPU)};
    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (most[1] == 0)
        return tile_for_cpus(sides, grid, larger((size_t)most[0], 1), is_on_rank0);
    size_t side = side_for_pool(tile_pool_bytes(runtime));
    return (struct sides){cut_for_gpus(sides.m, side, grid.rows),
                          cut_for_gpus(sides.n, side, grid.columns),
                          cut_for_gpus(sides.k, side, grid_depth_sharers(grid))};
}
