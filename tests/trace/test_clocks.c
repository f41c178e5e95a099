/* The library's clock is made to differ between ranks, as it does between hosts. */
#include "trace/traced.h"

#include <math.h>
#include <time.h>

enum { HOPS = 12, MOST_RANKS = 3 };

/* Rank 0's is the true one. The drifts are far larger than real ones, to show in a short run. */
static const double OFFSETS[MOST_RANKS] = {0, 86400, -0.5};
static const double DRIFTS[MOST_RANKS] = {0, 0.25, -0.125};

static double true_times[HOPS];

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names. */
int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);

static double true_time(void)
{
    struct timespec now;
    __real_clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return __real_clock_gettime(clock, time);
    double now = true_time() * (1 + DRIFTS[rank]) + OFFSETS[rank];
    *time = (struct timespec){(time_t)now, (long)(1e9 * (now - floor(now)))};
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */

static int hop(const covey_call *call)
{
    true_times[*(const int64_t *)call->args] = true_time();
    nap(10);
    return 0;
}

TEST(times_are_on_the_clock_of_rank_0)
{
    assert_true(rank_count <= MOST_RANKS);
    start_traced(0, "cpu.workers=1");
    covey_handle *x = shared_handle(0, 1, NULL);
    for (int i = 0; i < HOPS; i++)
        SUBMIT(hop, COVEY_USES(COVEY_UPDATE(x)), NUMBER(i), .home = COVEY_RANK(i % rank_count));
    finish_traced();
    MPI_Allreduce(MPI_IN_PLACE, true_times, HOPS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    /* Each task's true time lies in its span. So some one start of the trace must suit them all. */
    double earliest = -INFINITY;
    double latest = INFINITY;
    int hops[MOST_RANKS] = {0};
    json_t *span;
    JSON_EACH (span, trace.spans) {
        if (!is_a(span, "task"))
            continue;
        int home = (int)number_of(span, "pid");
        double error = number_of(json_array_get(trace.ranks, (size_t)home), "clock_error");
        double time = 1e6 * true_times[home + rank_count * hops[home]++];
        assert_int_equal(error > 0, home > 0);
        earliest = fmax(earliest, time - end_of(span) - error);
        latest = fmin(latest, time - number_of(span, "ts") + error);
    }
    assert_int_equal(hops[0], HOPS / rank_count);
    assert_true(earliest <= latest);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(times_are_on_the_clock_of_rank_0)};
    return RUN_TESTS(tests);
}
