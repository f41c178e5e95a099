/* Prints the trace of a made-up stencil. Usage: large-trace RANKS WORKERS STEPS [KERNEL]
 * Ranks' tasks differ in length, each step sends to the next rank, and some tasks migrate. */
#include "report/made_up.h"

#include <math.h>
#include <stdlib.h>

enum { STEP_TIME = 125, MOST_WORKERS = 1 << 14 };

static const char *kernels[] = {"update", "smooth", "reduce"};

static int add_step(struct made_job job, int step, int rank, int row, int after)
{
    double start = (double)step * STEP_TIME;
    double time = 70 + 35 * sin(rank * 0.07 + step * 0.01) + (step * 7 + row * 3) % 10;
    struct made_task task = {.name = kernels[(step / 16 + row) % 3],
                             .rank = rank,
                             .row = row,
                             .ready = start,
                             .start = start,
                             .time = time,
                             .predicted = time + step % 9,
                             .after = {after}};
    if (row == 0 && step % 8 == 0)
        made_load(rank, start, time / 1000);
    if (row > 0 || job.ranks == 1 || step % 16 != 15)
        return made_task(task);
    int neighbour = (rank + job.ranks - 1) % job.ranks;
    task.after[1] = made_message(neighbour, rank, 0, start - 9, start - 5, 4096);
    return made_guest(neighbour, start - 4, task);
}

int main(int argc, char **argv)
{
    static int last[MOST_WORKERS];
    if (argc < 4)
        return 2;
    struct made_job job = {.ranks = (int)strtol(argv[1], NULL, 10),
                           .workers = (int)strtol(argv[2], NULL, 10)};
    long steps = strtol(argv[3], NULL, 10);
    if (argc > 4)
        kernels[0] = argv[4];
    made_begin(job);
    for (int step = 0; step < steps; step++)
        for (int i = 0; i < job.ranks * job.workers; i++)
            last[i] = add_step(job, step, i / job.workers, i % job.workers, last[i]);
    made_end(stdout);
    return 0;
}
