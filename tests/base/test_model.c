/* Predicting kernels from made-up measurements. */
#include "base/check.h"
#include "node/model_choice.h"

#include <math.h>

#define MODEL_TEST(function) cmocka_unit_test_setup_teardown(function, open_plain, forget)

static struct model_set set;

static int forget(void **state)
{
    (void)state;
    model_set_free(&set);
    set = (struct model_set){0};
    return 0;
}

static void reopen(int implementations, bool work_is_flops)
{
    forget(NULL);
    assert_true(model_set_open(&set, (int[]){implementations, implementations}, work_is_flops));
}

static int open_plain(void **state)
{
    (void)state;
    reopen(1, false);
    return 0;
}

/* Each amount of work has a shape of its own. */
static struct model *model_of(double work)
{
    return model_find(&set, (uint64_t)work, 1000, work);
}

static void record(covey_kind kind, double work, double seconds)
{
    for (int i = 0; i < TIMING_SAMPLES; i++)
        model_record(model_of(work), kind, 0, work, seconds);
}

static double predict(covey_kind kind, double work)
{
    return model_predict(model_of(work), kind, work);
}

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

static int samples_in_1000(double work)
{
    int count = 0;
    for (uint64_t serial = 0; serial < 1000; serial++)
        count += model_choose(model_of(work), COVEY_KIND_CPU, 0, work, serial).is_sample;
    return count;
}

TEST(only_short_known_tasks_go_untimed)
{
    record(COVEY_KIND_CPU, 10, 1e-7);
    record(COVEY_KIND_CPU, 20, 1);
    assert_in_range(samples_in_1000(10), 1, 100);
    assert_int_equal(samples_in_1000(20), 1000);
    assert_int_equal(samples_in_1000(30), 1000);
}

TEST(slow_launches_are_excused_only_at_first)
{
    assert_false(model_excuses_launch(model_of(1), 0, 1e-6));
    int excused = 0;
    for (int i = 0; i < 100; i++)
        excused += model_excuses_launch(model_of(1), 0, 1);
    assert_in_range(excused, 1, 20);
}

TEST(endless_shapes_take_bounded_memory)
{
    for (int work = 1; work <= 20000; work++)
        record(COVEY_KIND_CPU, work, work);
    assert_in_range(set.shapes.count, 1, 10000);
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
        MODEL_TEST(only_short_known_tasks_go_untimed),
        MODEL_TEST(slow_launches_are_excused_only_at_first),
        MODEL_TEST(endless_shapes_take_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
