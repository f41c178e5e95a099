/* Migrates tasks for a long time, among handles that come, cross ranks and go, and compares each
 * rank's resident memory late in the run with that early in it.
 * Usage: test-faults-soak SECONDS [SETTING...] */
#include "base/clock.h"
#include "base/hash.h"
#include "runtime/harness.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { HANDLES = 48, SWEEPS = 4, HOPS = 64, MOST_ROWS = 8192, PERIODS = 10, SETTLING_PERIODS = 3 };

/* Caches, models and pools are still filling in a shorter run, which only checks the values. */
static const double SHORTEST_JUDGED = 60;
/* A rank that the system holds up can need one more slab or packet buffer than ever before. */
static const double MIB_ALLOWED = 2;

static double duration;

static int work(const covey_call *call)
{
    for (double end = clock_now() + 1e-4; clock_now() < end;) {
    }
    return increment(call);
}

static size_t draw_rows(uint64_t round, size_t index)
{
    return 1 + hash_add(round, index) % MOST_ROWS;
}

static void submit_uneven_work(uint64_t round)
{
    covey_handle *handles[HANDLES];
    for (size_t i = 0; i < HANDLES; i++)
        handles[i] = HANDLE(.name = "own", .rows = draw_rows(round, i));
    for (int i = 0; i < SWEEPS * HANDLES; i++) {
        covey_event *event;
        assert_ok(covey_submit(runtime, &COVEY_TASK(MOVABLE(work),
                                                    COVEY_USES(COVEY_UPDATE(handles[i % HANDLES])),
                                                    .event = &event)));
        assert_ok(covey_event_destroy(event));
    }
    for (size_t i = 0; i < HANDLES; i++) {
        assert_int_equal(value_of(handles[i]), SWEEPS);
        assert_ok(covey_handle_destroy(handles[i]));
    }
}

static void run_round(uint64_t round)
{
    int busy = (int)(round % (uint64_t)rank_count);
    /* A kernel keeps a model for each of its first 4,096 shapes. `work` is past that in seconds,
     * but with one new shape in a round these would take most of the run. */
    covey_handle *shared = shared_handle(busy, draw_rows(round % HOPS, HANDLES), NULL);
    for (int hop = 0; hop < HOPS; hop++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(shared)), .home = COVEY_RANK(hop % rank_count));
    if (rank == busy)
        submit_uneven_work(round);
    assert_int_equal(value_on(0, shared), HOPS);
    SUBMIT(refuse, COVEY_USES(COVEY_UPDATE(shared)), NUMBER(1));
    assert_ok(covey_handle_destroy(shared));
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "returned 1");
}

static double peak_mib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static void report(double seconds)
{
    double peak = peak_mib();
    unsigned long long tasks = sum_over_ranks(stats().tasks);
    unsigned long long migrated = sum_over_ranks(stats().tasks_migrated);
    MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        print_message("%5.0f s: %llu tasks, %llu migrated, at most %.1f MiB resident in a rank\n",
                      seconds, tasks, migrated, peak);
}

TEST(memory_stays_flat_while_tasks_migrate)
{
    start("cpu.workers=1");
    (void)MOVABLE(work);
    double begin = clock_now();
    double settled = 0;
    uint64_t round = 0;
    for (int period = 1; period <= PERIODS; period++) {
        do
            run_round(round++);
        while (sum_over_ranks(clock_now() - begin < duration * period / PERIODS));
        report(clock_now() - begin);
        settled = period == SETTLING_PERIODS ? peak_mib() : settled;
    }
    if (duration < SHORTEST_JUDGED)
        return;
    assert_true(stats().tasks_migrated > 0);
    assert_true(peak_mib() <= settled + MIB_ALLOWED);
}

int main(int argc, char **argv)
{
    duration = argc > 1 ? strtod(argv[1], NULL) : 0;
    const struct CMUnitTest tests[] = {CASE(memory_stays_flat_while_tasks_migrate)};
    return run_under_mpi(argc - 1, argv + 1, tests, COUNT(tests));
}
