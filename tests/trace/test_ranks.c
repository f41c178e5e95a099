/* What a trace says of messages and migrations. */
#include "trace/traced.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Enough that a rank sends its part in several pieces. */
enum { MANY_TASKS = 600 };

TEST(each_rank_has_its_own_tasks)
{
    start_traced(0, "");
    covey_handle *x = HANDLE(.rows = 1);
    for (int i = 0; i < MANY_TASKS + rank; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    finish_traced();
    for (int i = 0; i < rank_count; i++) {
        assert_int_equal(count_spans(&trace, "task", "increment", i), MANY_TASKS + i);
        assert_true(number_of(json_array_get(trace.ranks, (size_t)i), "clock_error") == 0);
        assert_string_equal(text_of(json_array_get(trace.ranks, (size_t)i), "thread_level"),
                            thread_level == MPI_THREAD_MULTIPLE ? "multiple" : "single");
    }
}

TEST(a_rank_says_whether_its_workers_share_cores)
{
    char settings[64];
    snprintf(settings, sizeof settings, "cpu.bind=false cpu.workers=%ld",
             sysconf(_SC_NPROCESSORS_CONF) + 1);
    start_traced(0, settings);
    finish_traced();
    assert_true(json_is_true(field(json_array_get(trace.ranks, (size_t)rank), "crowded")));
}

/* Returns rank 0's send of the value that `span` has received. */
static const json_t *expect_message(const json_t *span, size_t bytes)
{
    const json_t *receive = earlier(&trace, span, "receive");
    assert_non_null(receive);
    assert_int_equal(number_of(receive, "bytes"), bytes);
    assert_int_equal(number_of(receive, "peer"), 0);
    return earlier(&trace, receive, "send");
}

TEST(a_message_joins_the_tasks_of_two_ranks)
{
    const size_t sizes[] = {1, 5000};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        start_traced(0, "cluster.chunk=16KiB");
        covey_handle *x = shared_handle(0, sizes[i], NULL);
        NAMED("make", COVEY_USES(COVEY_WRITE(x)));
        NAMED("use", COVEY_USES(COVEY_READ(x)), .home = COVEY_RANK(1));
        NAMED("use again", COVEY_USES(COVEY_READ(x)), .home = COVEY_RANK(1));
        finish_traced();
        assert_int_equal(count_spans(&trace, "send", NULL, -1), 1);
        assert_int_equal(count_spans(&trace, "receive", NULL, 1), 1);
        const json_t *send = expect_message(task_named(&trace, "use"), sizes[i] * sizeof(int64_t));
        assert_true(is_after(send, task_named(&trace, "make")));
        assert_ptr_equal(
            send, expect_message(task_named(&trace, "use again"), sizes[i] * sizeof(int64_t)));
    }
}

/* The task whose value this span has, on whatever way that came. */
static const json_t *maker_of(const json_t *span)
{
    if (field(span, "home"))
        span = earlier(&trace, span, "migration");
    for (const json_t *receive; (receive = earlier(&trace, span, "receive"));)
        span = earlier(&trace, receive, "send");
    return earlier(&trace, span, "task");
}

static double sum_bytes(const char *category)
{
    double sum = 0;
    json_t *span;
    JSON_EACH (span, trace.spans)
        sum += is_a(span, category) ? number_of(span, "bytes") : 0;
    return sum;
}

TEST(a_chain_can_be_followed_through_its_migrations)
{
    enum { HANDLES = 8 };
    const char *names[HANDLES] = {"0", "1", "2", "3", "4", "5", "6", "7"};
    covey_handle *handles[HANDLES];
    start_traced(0, "cluster.balancer=greedy");
    for (size_t i = 0; i < HANDLES; i++)
        handles[i] = HANDLE(.rows = 1024);
    size_t rounds = spread_work(handles, HANDLES);
    for (size_t i = 0; rank == 0 && i < HANDLES; i++)
        NAMED(names[i], COVEY_USES(COVEY_READ(handles[i])));
    WAIT();
    uint64_t migrated = sum_over_ranks(stats().tasks_migrated);
    uint64_t sent = sum_over_ranks(stats().bytes_mpi);
    finish_traced();

    assert_int_equal(count_spans(&trace, "task", "work", -1), rounds * HANDLES);
    assert_int_equal(count_spans(&trace, "task", "work", 0), rounds * HANDLES - migrated);
    assert_int_equal(count_spans(&trace, "migration", "work", 0), migrated);
    assert_true(sent > 0 && sum_bytes("send") == (double)sent &&
                sum_bytes("receive") == (double)sent);
    for (size_t i = 0; i < HANDLES; i++) {
        size_t length = 0;
        for (const json_t *task = task_named(&trace, names[i]); (task = maker_of(task)); length++)
            assert_int_equal(field(task, "home") != NULL, number_of(task, "pid") > 0);
        assert_int_equal(length, rounds);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(each_rank_has_its_own_tasks),
        CASE(a_rank_says_whether_its_workers_share_cores),
        CASE(a_message_joins_the_tasks_of_two_ranks),
        CASE(a_chain_can_be_followed_through_its_migrations),
    };
    return RUN_TESTS(tests);
}
