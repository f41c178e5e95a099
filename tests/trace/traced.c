/* All ranks of a test are on one host, and so can all read rank 0's files. */
#include "trace/traced.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_ROUNDS = 200 };

struct reading trace;

const char *job_file(const char *ending)
{
    static char path[64];
    snprintf(path, sizeof path, "job-%d%s", getpid(), ending);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    return path;
}

void start_traced(int gpus, const char *settings)
{
    char text[256];
    const char *path = job_file(".json");
    /* Only rank 0's setting counts. */
    snprintf(text, sizeof text, "trace.file=%s %s", rank == 0 ? path : "", settings);
    own_balancer = &greedy;
    start_with_gpus(gpus, text);
}

void finish_traced(void)
{
    assert_ok(try_stop());
    const char *path = job_file(".json");
    reading_free(&trace);
    trace = reading_load(path);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        assert_int_equal(unlink(path), 0);
}

static int do_nothing(const covey_call *call)
{
    (void)call;
    return 0;
}

covey_kernel *idle_kernel(const char *name)
{
    covey_kernel *kernel;
    assert_ok(
        covey_kernel_create(runtime, &COVEY_KERNEL(.name = name, .cpu = do_nothing), &kernel));
    return kernel;
}

/* It dawdles at home, which gives the other ranks time to ask. */
static int work(const covey_call *call)
{
    nap(rank == 0 ? 2 : 0);
    return increment(call);
}

size_t spread_work(covey_handle **handles, size_t count)
{
    covey_kernel *kernel = MOVABLE(work);
    size_t rounds = 0;
    for (; rounds < 2 || sum_over_ranks(stats().tasks_migrated) == 0; rounds++) {
        assert_true(rounds < MOST_ROUNDS);
        for (size_t i = 0; rank == 0 && i < count; i++)
            assert_ok(
                covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(handles[i])))));
        WAIT_FOR_COMPLETION();
    }
    return rounds;
}
