/* Chooses tiles that are large enough for the kernels and many enough for the workers. */
#include "cholesky/tile.h"
#include "common/arithmetic.h"

#include <math.h>

struct appetite {
    size_t largest;  /* Past this side the kernels gain little. */
    size_t smallest; /* Below it they lose more than idle workers would. */
    size_t alignment;
    /* Tiles across, over the root of the workers. The work grows as the cube of the tiles across,
     * and the critical path in proportion to them. */
    double parts;
};

static const struct appetite CPUS = {1152, 192, 32, 7};
static const struct appetite GPUS = {2048, 1024, 128, 8};

static size_t cut(size_t n, const struct appetite *appetite, int workers)
{
    size_t parts = (size_t)ceil(appetite->parts * sqrt(workers));
    parts = larger(smaller(parts, n / appetite->smallest), divide_up(n, appetite->largest));
    return smaller(round_up(divide_up(n, parts), appetite->alignment), n);
}

size_t factor_tile_choose(const covey_runtime *runtime, size_t n)
{
    int workers[] = {covey_worker_count(runtime, COVEY_KIND_CPU),
                     covey_worker_count(runtime, COVEY_KIND_GPU)};
    MPI_Allreduce(MPI_IN_PLACE, workers, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return workers[1] ? cut(n, &GPUS, workers[1]) : cut(n, &CPUS, workers[0]);
}
