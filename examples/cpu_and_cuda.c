/* One kernel with a CPU function and a CUDA function, which is in cpu_and_cuda.cu. Covey makes all
 * copies between the host and the GPU. The program also runs where there is no GPU. */
#include "check.h"

#include <covey/covey.h>
#include <stdio.h>

enum { TILES = 16, TILE = 100000, PASSES = 8 };

#ifdef WITH_CUDA
int relax_cuda(const covey_call *call);
#else
#define relax_cuda NULL
#endif

/* Moves each element half of the way to its index in the array. */
static int relax_cpu(const covey_call *call)
{
    const covey_position *at = call->args;
    double *x = call->data[0].ptr;
    for (size_t i = 0; i < call->data[0].rows; i++)
        x[i] = (x[i] + (double)(at->row + i)) / 2;
    return 0;
}

static int count_wrong(covey_handle *tile, size_t first)
{
    covey_hold *hold;
    check(covey_acquire(tile, NULL, &hold));
    const double *x = covey_hold_data(hold)->ptr;
    int wrong = 0;
    for (size_t i = 0; i < TILE; i++)
        wrong += x[i] != (double)(first + i) * (1 - 1.0 / (1 << PASSES));
    check(covey_release(hold));
    return wrong;
}

int main(int argc, char **argv)
{
    covey_runtime *runtime;
    covey_kernel *relax;
    covey_array *x;
    MPI_Init(&argc, &argv);
    check(covey_open(MPI_COMM_WORLD, NULL, &runtime));
    covey_kernel_spec spec = COVEY_KERNEL(.name = "relax", .cpu = relax_cpu, .cuda = relax_cuda);
    check(covey_kernel_create(runtime, &spec, &relax));
    check(covey_array_create(runtime,
                             &COVEY_ARRAY(.rows = (size_t)TILES * TILE, .tile_rows = TILE,
                                          .element_size = sizeof(double)),
                             &x));

    /* Covey picks a worker for each task from measured times. To show both functions at work, the
     * first pass is kept on CPUs and the second on GPUs. */
    int gpus = spec.cuda ? covey_worker_count(runtime, COVEY_KIND_GPU) : 0;
    covey_kind kinds[PASSES] = {COVEY_KIND_CPU, gpus ? COVEY_KIND_GPU : COVEY_KIND_ANY};
    covey_position at;
    for (int pass = 0; pass < PASSES; pass++)
        check(covey_submit_each(runtime,
                                &COVEY_TASK(relax, COVEY_USES(COVEY_UPDATE(covey_each(x))),
                                            COVEY_ARGS(at), .kind = kinds[pass]),
                                &at));
    check(covey_wait(runtime, COVEY_WAIT_COMPLETION));

    int rank = covey_rank(runtime);
    int wrong = 0;
    for (size_t i = 0; i < TILES; i++)
        if (covey_handle_owner(covey_tile(x, i, 0)) == rank)
            wrong += count_wrong(covey_tile(x, i, 0), i * TILE);
    covey_stats stats = COVEY_STATS();
    check(covey_stats_query(runtime, &stats));
    printf("rank %d ran %d tasks on CPUs and %d on its %d GPUs; %d values are wrong\n", rank,
           (int)stats.tasks_cpu, (int)stats.tasks_gpu, gpus, wrong);
    check(covey_close(runtime));
    MPI_Finalize();
    return wrong > 0;
}
