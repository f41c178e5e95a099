/* Choosing among implementations, and which tasks to time, on made-up times. */
#include "models/made_up.h"
#include "node/model_choice.h"

enum { WAYS = 3 };

static uint64_t serial;

struct tally {
    int runs[WAYS];
    int samples;
    double seconds;
};

static void run_one(struct tally *tally, double work, const double seconds[WAYS], int wish)
{
    struct choice choice = model_choose(model_of(work), COVEY_KIND_CPU, wish, work, serial++);
    double took = seconds[choice.implementation];
    if (choice.is_sample)
        model_record(model_of(work), COVEY_KIND_CPU, choice.implementation, work, took);
    tally->runs[choice.implementation]++;
    tally->samples += choice.is_sample;
    tally->seconds += took;
}

static struct tally run(int tasks, double work, const double seconds[WAYS])
{
    struct tally tally = {0};
    for (int i = 0; i < tasks; i++)
        run_one(&tally, work, seconds, 0);
    return tally;
}

TEST(each_shape_gets_its_own_fastest)
{
    reopen(WAYS, false);
    assert_in_range(run(200, 1e3, (double[]){3, 1, 2}).runs[1], 190, 198);
    assert_in_range(run(200, 1e6, (double[]){30, 50, 10}).runs[2], 190, 198);
    assert_near(predict(COVEY_KIND_CPU, 1e3), 1);
    assert_near(predict(COVEY_KIND_CPU, 1e6), 10);
}

TEST(tasks_that_start_together_share_out_the_trials)
{
    reopen(WAYS, false);
    int runs[WAYS] = {0};
    for (int i = 0; i < WAYS; i++)
        runs[model_choose(model_of(1), COVEY_KIND_CPU, 0, 1, serial++).implementation]++;
    assert_memory_equal(runs, ((int[]){1, 1, 1}), sizeof runs);
}

TEST(a_cold_first_call_does_not_rule_one_out)
{
    reopen(WAYS, false);
    run(WAYS, 1e3, (double[]){2, 900, 3});
    assert_in_range(run(100, 1e3, (double[]){2, 1, 3}).runs[1], 90, 100);
}

TEST(retrials_cost_about_a_hundredth)
{
    reopen(WAYS, false);
    const double seconds[] = {50, 1, 3};
    run(20, 1e3, seconds);
    struct tally tally = run(100000, 1e3, seconds);
    assert_true(tally.runs[0] > 0 && tally.runs[2] > 0);
    assert_true(tally.seconds < 101500);
}

TEST(spikes_do_not_change_the_choice)
{
    reopen(WAYS, false);
    run(20, 1e3, (double[]){2, 1, 3});
    struct tally tally = {0};
    for (int i = 0; i < 1000; i++)
        run_one(&tally, 1e3, (double[]){2, i % 5 ? 1 : 1000, 3}, 0);
    assert_in_range(tally.runs[1], 970, 1000);
}

TEST(lasting_change_does)
{
    reopen(WAYS, false);
    run(100, 1e3, (double[]){2, 1, 3});
    assert_in_range(run(100, 1e3, (double[]){2, 9, 3}).runs[0], 85, 100);
    run(2000, 1e3, (double[]){2, 9, 0.5});
    assert_in_range(run(100, 1e3, (double[]){2, 9, 0.5}).runs[2], 95, 100);
}

TEST(shapes_that_never_come_again_are_chosen_for_by_their_size)
{
    reopen(WAYS, true);
    struct tally tally = {0};
    for (int i = 0; i < 1000; i++) {
        double work = 1e6 + 1e3 * i;
        run_one(&tally, work, (double[]){3e-6 * work, 2e-6 * work, 1e-6 * work}, 0);
    }
    assert_in_range(tally.runs[2], 970, 998);
}

TEST(saved_timings_spare_the_trials)
{
    reopen(WAYS, false);
    const double seconds[] = {300, 1, 200};
    for (int i = 0; i < WAYS; i++)
        restore(i, 1e3, seconds[i]);
    assert_int_equal(run(20, 1e3, seconds).runs[1], 20);
}

TEST(refuted_ones_do_not)
{
    reopen(WAYS, false);
    for (int i = 0; i < WAYS; i++)
        restore(i, 1e3, i == 1 ? 1 : 300);
    assert_in_range(run(50, 1e3, (double[]){2, 10, 20}).runs[0], 35, 50);
}

TEST(a_wish_is_granted_or_else_gets_the_last)
{
    reopen(WAYS, false);
    struct tally tally = {0};
    for (int i = 0; i < 100; i++)
        run_one(&tally, 1e3, (double[]){1, 2, 3}, i % 4 ? 2 : 99);
    assert_memory_equal(tally.runs, ((int[]){0, 75, 25}), sizeof tally.runs);
}

TEST(only_short_known_tasks_go_untimed)
{
    const double tiny[] = {1e-7, 2e-7, 3e-7};
    assert_int_equal(run(TIMING_SAMPLES, 10, tiny).samples, TIMING_SAMPLES);
    assert_in_range(run(6400, 10, tiny).samples, 50, 150);
    assert_int_equal(run(1000, 20, (double[WAYS]){1}).samples, 1000);
    reopen(WAYS, false);
    assert_in_range(run(6400, 10, tiny).samples, 50, 300);
}

TEST(one_long_sample_has_the_next_tasks_timed)
{
    record(COVEY_KIND_CPU, 10, 1e-7);
    model_record(model_of(10), COVEY_KIND_CPU, 0, 10, 1);
    assert_int_equal(run(3, 10, (double[WAYS]){1}).samples, 3);
    assert_near(predict(COVEY_KIND_CPU, 10), 1);
}

TEST(slow_launches_are_excused_only_at_first)
{
    assert_false(model_excuses_launch(model_of(1), 0, 1e-6));
    int excused = 0;
    for (int i = 0; i < 100; i++)
        excused += model_excuses_launch(model_of(1), 0, 1);
    assert_in_range(excused, 1, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MODEL_TEST(each_shape_gets_its_own_fastest),
        MODEL_TEST(tasks_that_start_together_share_out_the_trials),
        MODEL_TEST(a_cold_first_call_does_not_rule_one_out),
        MODEL_TEST(retrials_cost_about_a_hundredth),
        MODEL_TEST(spikes_do_not_change_the_choice),
        MODEL_TEST(lasting_change_does),
        MODEL_TEST(shapes_that_never_come_again_are_chosen_for_by_their_size),
        MODEL_TEST(saved_timings_spare_the_trials),
        MODEL_TEST(refuted_ones_do_not),
        MODEL_TEST(a_wish_is_granted_or_else_gets_the_last),
        MODEL_TEST(only_short_known_tasks_go_untimed),
        MODEL_TEST(one_long_sample_has_the_next_tasks_timed),
        MODEL_TEST(slow_launches_are_excused_only_at_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
