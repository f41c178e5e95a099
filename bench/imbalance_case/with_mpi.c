/* The same work, spread perfectly beforehand. */
#include "common/arithmetic.h"
#include "imbalance_case/contenders.h"
#include "imbalance_case/work.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct share {
    pthread_t thread;
    uint64_t tasks;
    uint64_t steps; /* Of each. */
    uint64_t block[BLOCK_WORDS];
};

static void *run_share(void *argument)
{
    struct share *share = argument;
    for (uint64_t i = 0; i < share->tasks; i++)
        work_run(share->block, share->steps);
    return NULL;
}

static outcome run_iteration(struct share *shares, int count)
{
    int started = 1;
    while (started < count &&
           pthread_create(&shares[started].thread, NULL, run_share, &shares[started]) == 0)
        started++;
    run_share(&shares[0]);
    for (int i = 1; i < started; i++)
        pthread_join(shares[i].thread, NULL);
    return started == count ? OUTCOME_OK : FAILURE(OUTCOME_FAILED, "cannot start a thread");
}

static outcome run_iterations(const struct imbalance *bench, struct share *shares, double *seconds)
{
    outcome result = OUTCOME_OK;
    int has_failed = 0;
    double start = job_clock_start();
    for (size_t iteration = 0; iteration < bench->shape.iterations && !has_failed; iteration++) {
        result = run_iteration(shares, bench->machine.own.threads);
        has_failed = result != OUTCOME_OK;
        MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    }
    *seconds = job_clock_stop(start);
    return result;
}

outcome imbalance_ideal(const struct imbalance *bench, double *seconds)
{
    const struct shape *shape = &bench->shape;
    const struct cores *cores = &bench->machine.own;
    uint64_t steps = 0;
    for (size_t block = 0; block < shape->tasks; block++)
        steps += shape_steps(shape, block);
    struct share *shares = calloc((size_t)cores->threads, sizeof *shares);
    outcome result = job_agree(shares ? OUTCOME_OK : OUT_OF_MEMORY());
    for (int i = 0; !result && i < cores->threads; i++) {
        shares[i].tasks = larger(shape->tasks / shape->cores, 1);
        shares[i].steps = steps / shape->cores / shares[i].tasks;
        memset(shares[i].block, 1, sizeof shares[i].block);
    }
    if (!result) {
        cores_enter(cores);
        result = job_agree(run_iterations(bench, shares, seconds));
        cores_leave();
    }
    free(shares);
    return result;
}
