/* When a worker leaves tiny tasks to the program's thread, on made-up times. */
#include "base/check.h"
#include "node/backoff.h"

static const double TINY = 5e-8;
static const double SHORT = 2e-6;

static int burst_length(struct backoff *backoff)
{
    int length = 1;
    while (!backoff_count(backoff, TINY))
        length++;
    return length;
}

/* Returns the pause after a burst that took `seconds`, during which the program did `work`. */
static double run_burst(struct backoff *backoff, double seconds, uint64_t work)
{
    burst_length(backoff);
    return backoff_choose(backoff, backoff->others + work, backoff->since + seconds);
}

TEST(only_an_unbroken_run_of_tiny_tasks_is_a_burst)
{
    struct backoff backoff = {0};
    int length = burst_length(&backoff);
    backoff = (struct backoff){0};
    for (int task = 1; task < 1000; task++)
        assert_false(backoff_count(&backoff, task % length ? TINY : SHORT));
}

TEST(pauses_grow_to_a_limit_while_the_program_works)
{
    struct backoff backoff = {0};
    double first = run_burst(&backoff, 1e-6, 1);
    assert_true(first > 0);
    assert_true(run_burst(&backoff, 1e-6, 1) >= 2 * first);
    for (int burst = 0; burst < 100; burst++)
        assert_true(run_burst(&backoff, 1e-6, 1) <= 2e-4);
}

TEST(a_worker_does_not_pause_while_the_program_is_away)
{
    struct backoff backoff = {0};
    assert_true(run_burst(&backoff, 1e-6, 1) > 0);
    assert_true(run_burst(&backoff, 1e-6, 0) == 0);
}

TEST(a_burst_that_was_slow_ends_the_pauses)
{
    struct backoff backoff = {0};
    assert_true(run_burst(&backoff, 1e-6, 1) > 0);
    assert_true(run_burst(&backoff, 1e-3, 1) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_unbroken_run_of_tiny_tasks_is_a_burst),
        cmocka_unit_test(pauses_grow_to_a_limit_while_the_program_works),
        cmocka_unit_test(a_worker_does_not_pause_while_the_program_is_away),
        cmocka_unit_test(a_burst_that_was_slow_ends_the_pauses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
