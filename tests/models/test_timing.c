/* Estimates from series of made-up measurements. */
#include "base/check.h"
#include "node/timing.h"

TEST(a_slow_first_sample_is_outvoted_by_the_second)
{
    struct timing timing = {0};
    timing_add(&timing, 100);
    assert_near(timing_estimate(&timing), 100);
    timing_add(&timing, 1);
    assert_near(timing_estimate(&timing), 1);
}

TEST(spikes_are_shrugged_off)
{
    struct timing timing = {0};
    for (int i = 0; i < 100; i++) {
        timing_add(&timing, i % 3 == 2 ? 1000 : 1);
        assert_near(timing_estimate(&timing), 1);
        assert_int_equal(timing_is_mature(&timing), i + 1 >= TIMING_SAMPLES);
    }
}

TEST(lasting_change_is_followed_both_ways)
{
    struct timing timing = {0};
    const double levels[] = {1, 10, 0.1};
    for (size_t level = 0; level < COUNT(levels); level++) {
        for (int i = 0; i < TIMING_SAMPLES; i++)
            timing_add(&timing, levels[level]);
        assert_near(timing_estimate(&timing), levels[level]);
    }
}

TEST(a_sample_of_zero_differs_from_none)
{
    struct timing timing = {0};
    assert_true(timing_estimate(&timing) == 0);
    timing_add(&timing, 0);
    assert_true(timing_estimate(&timing) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_first_sample_is_outvoted_by_the_second),
        cmocka_unit_test(spikes_are_shrugged_off),
        cmocka_unit_test(lasting_change_is_followed_both_ways),
        cmocka_unit_test(a_sample_of_zero_differs_from_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
