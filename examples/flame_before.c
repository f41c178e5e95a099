/* An MPI code with a halo exchange and an uneven loop. It does not use Covey. */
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

    double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++) {
        exchange_halo(heat, count, rank, ranks, comm);
        spread(heat, count);
        burn(heat, count);
    }
    print_result(heat, count, start, rank, comm);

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
