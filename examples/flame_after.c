/* flame_before.c, with its uneven loop balanced by Covey. */
#include "check.h"
#include "flame.h"

#include <mpi.h>
#include <stdio.h>

static void exchange_halo(double *heat, int count, int rank, int ranks, MPI_Comm comm)
{
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(&heat[0], 1, MPI_DOUBLE, left, 0, &heat[count], 1, MPI_DOUBLE, right, 0, comm,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&heat[count - 1], 1, MPI_DOUBLE, right, 0, &heat[-1], 1, MPI_DOUBLE, left, 0, comm,
                 MPI_STATUS_IGNORE);
}

static void print_result(const double *heat, int count, double start, int rank, MPI_Comm comm)
{
    double own = 0;
    double total;
    for (int i = 0; i < count; i++)
        own += heat[i];
    MPI_Reduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, 0, comm);
    if (rank == 0)
        printf("total heat %.9f, in %.2f s\n", total, MPI_Wtime() - start);
}

static int burn_tile(const covey_call *call)
{
    burn(call->data[0].ptr, (int)call->data[0].rows);
    return 0;
}

static bool solve(MPI_Comm comm)
{
    static double cells[CELLS + 2];
    double *heat = cells + 1;
    int rank;
    int ranks;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    int first = CELLS * rank / ranks;
    int count = CELLS * (rank + 1) / ranks - first;
    ignite(heat, first, count);

    covey_runtime *runtime;
    covey_kernel *kernel;
    covey_array *tiles;
    check(covey_open(comm, NULL, &runtime));
    check(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "burn", .cpu = burn_tile, .is_movable = true), &kernel));
    check(covey_array_create(runtime,
                             &COVEY_ARRAY(.ptr = heat, .rows = (size_t)count, .tile_rows = 32,
                                          .element_size = sizeof *heat, .is_private = true),
                             &tiles));

    double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++) {
        exchange_halo(heat, count, rank, ranks, comm);
        spread(heat, count);
        check(covey_submit_each(
            runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(covey_each(tiles)))), NULL));
        check(covey_wait(runtime, COVEY_WAIT_DEFAULT));
    }
    print_result(heat, count, start, rank, comm);

    covey_stats stats = COVEY_STATS();
    check(covey_stats_query(runtime, &stats));
    printf("solver %d ran %d tasks for others\n", rank, (int)stats.tasks_migrated);
    check(covey_close(runtime));
    return is_right(heat, first, count);
}

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    /* Of three or more ranks, the first is kept for other work. */
    MPI_Comm solvers;
    bool is_solver = ranks < 3 || rank > 0;
    MPI_Comm_split(MPI_COMM_WORLD, is_solver, rank, &solvers);
    bool is_wrong = is_solver && !solve(solvers);
    if (is_wrong)
        fprintf(stderr, "rank %d has a wrong result\n", rank);
    MPI_Comm_free(&solvers);
    MPI_Finalize();
    return is_wrong;
}
