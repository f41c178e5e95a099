/* Predicting copies from made-up measurements. */
#include "base/check.h"
#include "node/link.h"

enum { SMALL = 64, MIDDLING = 100000, LARGE = 1000000 };

TEST(nominal_speeds_rank_copies_sensibly)
{
    const struct link links[LINK_KINDS] = {0};
    assert_true(link_predict(links, LINK_IN, 0) > 0);
    assert_true(link_predict(links, LINK_IN, LARGE) > link_predict(links, LINK_IN, SMALL));
    assert_true(link_predict(links, LINK_PAGEABLE, LARGE) > link_predict(links, LINK_IN, LARGE));
}

TEST(small_copies_give_latency_and_large_ones_bandwidth)
{
    struct link links[LINK_KINDS] = {0};
    double other_link = link_predict(links, LINK_OUT, LARGE);
    link_record(&links[LINK_IN], SMALL, 0.5);
    link_record(&links[LINK_IN], LARGE, 2);
    link_record(&links[LINK_IN], MIDDLING, 1e-9);
    assert_near(link_predict(links, LINK_IN, 0), 0.5);
    assert_near(link_predict(links, LINK_IN, (size_t)3 * LARGE), 6.5);
    assert_near(link_predict(links, LINK_OUT, LARGE), other_link);
}

static int samples_in_1000(const struct link *link, size_t bytes)
{
    int count = 0;
    for (uint64_t serial = 0; serial < 1000; serial++)
        count += link_wants_sample(link, bytes, serial);
    return count;
}

TEST(sampling_thins_out_but_never_stops)
{
    struct link link = {0};
    for (int i = 0; i < TIMING_SAMPLES; i++)
        link_record(&link, LARGE, 1);
    assert_in_range(samples_in_1000(&link, LARGE), 1, 200);
    assert_int_equal(samples_in_1000(&link, SMALL), 1000);
    assert_int_equal(samples_in_1000(&link, MIDDLING), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nominal_speeds_rank_copies_sensibly),
        cmocka_unit_test(small_copies_give_latency_and_large_ones_bandwidth),
        cmocka_unit_test(sampling_thins_out_but_never_stops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
