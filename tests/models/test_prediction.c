/* Predicting kernels from made-up measurements. */
#include "models/made_up.h"

#include <math.h>

TEST(each_shape_and_kind_has_its_own_history)
{
    record(COVEY_KIND_CPU, 1e6, 3);
    record(COVEY_KIND_CPU, 2e6, 1);
    record(COVEY_KIND_GPU, 1e6, 2);
    assert_near(predict(COVEY_KIND_CPU, 1e6), 3);
    assert_near(predict(COVEY_KIND_CPU, 2e6), 1);
    assert_near(predict(COVEY_KIND_GPU, 1e6), 2);
}

TEST(unseen_shapes_are_scaled_by_their_work)
{
    reopen(1, true);
    record(COVEY_KIND_CPU, 1e9, 2);
    assert_near(predict(COVEY_KIND_CPU, 8e9), 16);
    assert_near(predict(COVEY_KIND_CPU, 1e8), 0.2);
}

TEST(without_a_work_estimate_larger_shapes_are_unknown)
{
    assert_true(predict(COVEY_KIND_CPU, 1e6) < 0);
    record(COVEY_KIND_CPU, 1e6, 2);
    assert_true(predict(COVEY_KIND_CPU, 2e6) < 0);
    assert_true(predict(COVEY_KIND_GPU, 1e6) < 0);
}

TEST(the_fixed_cost_of_a_tiny_task_is_not_scaled_up)
{
    reopen(1, true);
    record(COVEY_KIND_GPU, 10, 1e-5);
    assert_true(predict(COVEY_KIND_GPU, 1e12) < predict(COVEY_KIND_CPU, 1e12));
}

TEST(a_cpu_never_looks_good_for_a_big_task_that_only_a_gpu_has_timed)
{
    for (int has_estimate = 0; has_estimate < 2; has_estimate++) {
        reopen(1, has_estimate);
        record(COVEY_KIND_GPU, 1e9, 0.01);
        assert_true(predict(COVEY_KIND_CPU, 1e9) > 100 * predict(COVEY_KIND_GPU, 1e9));
        assert_true(predict(COVEY_KIND_CPU, 5e8) > 100 * predict(COVEY_KIND_GPU, 5e8));
    }
}

TEST(a_cpu_does_look_good_for_a_tiny_one)
{
    record(COVEY_KIND_GPU, 1000, 5e-6);
    double on_cpu = predict(COVEY_KIND_CPU, 1000);
    assert_true(on_cpu > 0 && on_cpu < predict(COVEY_KIND_GPU, 1000));
}

static void record_power(double exponent)
{
    for (int doublings = 0; doublings < 5; doublings++)
        record(COVEY_KIND_CPU, ldexp(1e6, doublings), pow(2, doublings * exponent));
}

TEST(a_power_of_the_size_is_found)
{
    for (int has_estimate = 0; has_estimate < 2; has_estimate++) {
        reopen(1, has_estimate);
        record_power(1.5);
        assert_near(predict(COVEY_KIND_CPU, 3e6), pow(3, 1.5));
        assert_near(predict(COVEY_KIND_CPU, 100e6), 1000);
        assert_near(predict(COVEY_KIND_CPU, 0.25e6), 0.125);
    }
}

TEST(one_spoilt_size_does_not_tilt_the_fit)
{
    record_power(1);
    record(COVEY_KIND_CPU, 16e6, 500);
    assert_near(predict(COVEY_KIND_CPU, 50e6), 50);
}

TEST(the_fit_follows_a_bend)
{
    for (int doublings = 0; doublings < 20; doublings++)
        record(COVEY_KIND_CPU, ldexp(1e3, doublings), ldexp(doublings < 10 ? 1 : 4, doublings));
    assert_near(predict(COVEY_KIND_CPU, 6e3), 6);
    assert_near(predict(COVEY_KIND_CPU, 1e8), 4e5);
}

TEST(the_fit_is_not_trusted_far_beyond_its_sizes)
{
    record(COVEY_KIND_CPU, 1e6, 1);
    record(COVEY_KIND_CPU, 2e6, 4);
    assert_near(predict(COVEY_KIND_CPU, 8e6), 64);
    assert_true(predict(COVEY_KIND_CPU, 1e9) < 0);
}

TEST(a_saved_timing_serves_its_shape_and_others)
{
    reopen(1, true);
    restore(0, 1e9, 2);
    assert_near(predict(COVEY_KIND_CPU, 1e9), 2);
    assert_near(predict(COVEY_KIND_CPU, 4e9), 8);
}

TEST(two_long_samples_refute_all_saved_timings_but_one_does_not)
{
    restore(0, 1e6, 1);
    restore(0, 8e6, 8);
    assert_false(model_record(model_of(1e6), COVEY_KIND_CPU, 0, 1e6, 50));
    assert_near(predict(COVEY_KIND_CPU, 1e6), 1);
    assert_near(predict(COVEY_KIND_CPU, 8e6), 8);
    assert_true(model_record(model_of(1e6), COVEY_KIND_CPU, 0, 1e6, 50));
    assert_near(predict(COVEY_KIND_CPU, 1e6), 50);
    assert_true(predict(COVEY_KIND_CPU, 8e6) < 0);
}

TEST(one_short_sample_refutes_them)
{
    restore(0, 1e6, 100);
    assert_true(model_record(model_of(1e6), COVEY_KIND_CPU, 0, 1e6, 1));
    assert_near(predict(COVEY_KIND_CPU, 1e6), 1);
}

TEST(endless_shapes_take_bounded_memory)
{
    for (int work = 1; work <= 20000; work++)
        record(COVEY_KIND_CPU, work, work);
    assert_in_range(models.shapes.count, 1, 10000);
    assert_near(predict(COVEY_KIND_CPU, 19000), 19000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(each_shape_and_kind_has_its_own_history),
        MODEL_TEST(unseen_shapes_are_scaled_by_their_work),
        MODEL_TEST(without_a_work_estimate_larger_shapes_are_unknown),
        MODEL_TEST(the_fixed_cost_of_a_tiny_task_is_not_scaled_up),
        MODEL_TEST(a_cpu_never_looks_good_for_a_big_task_that_only_a_gpu_has_timed),
        MODEL_TEST(a_cpu_does_look_good_for_a_tiny_one),
        MODEL_TEST(a_power_of_the_size_is_found),
        MODEL_TEST(one_spoilt_size_does_not_tilt_the_fit),
        MODEL_TEST(the_fit_follows_a_bend),
        MODEL_TEST(the_fit_is_not_trusted_far_beyond_its_sizes),
        MODEL_TEST(a_saved_timing_serves_its_shape_and_others),
        MODEL_TEST(two_long_samples_refute_all_saved_timings_but_one_does_not),
        MODEL_TEST(one_short_sample_refutes_them),
        MODEL_TEST(endless_shapes_take_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
