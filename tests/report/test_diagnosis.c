/* Each finding, on a run that is made to show it. */
#include "base/settings.h"
#include "report/study.h"

#include <string.h>

/* Covey must accept a suggestion, and it must change something. */
static void check_suggestion(const char *suggestion)
{
    struct settings settings;
    if (settings_resolve(&(struct settings_sources){.overrides = &suggestion, .override_count = 1},
                         &settings))
        fail_msg("%s", covey_error());
    settings_free(&settings);
    size_t length = strcspn(suggestion, "=");
    const json_t *had = strncmp(suggestion, "node.policy=", length + 1) == 0
                            ? figure("firstRank.policy")
                            : json_object_getn(figure("firstRank.settings"), suggestion, length);
    assert_string_not_equal(json_string_value(had), suggestion + length + 1);
}

/* `settings` has a space after each. */
static void expect_finding(size_t place, const char *cause, const char *words, const char *settings)
{
    const json_t *finding = json_array_get(figure("summary.findings"), place);
    assert_non_null(finding);
    const char *text = json_string_value(json_object_get(finding, "text"));
    assert_string_equal(json_string_value(json_object_get(finding, "cause")), cause);
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
    char found[256] = "";
    const json_t *suggestions = json_object_get(finding, "settings");
    for (size_t i = 0; i < json_array_size(suggestions); i++) {
        const char *suggestion = json_string_value(json_array_get(suggestions, i));
        check_suggestion(suggestion);
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s ", suggestion);
    }
    assert_string_equal(found, settings);
}

static void expect_chief(const char *cause, double share, const char *words, const char *settings)
{
    study();
    expect_finding(0, cause, words, settings);
    assert_near(number("summary.findings.0.share"), share);
}

/* Ten independent copies of a task, each `period` after the last. */
static void add_ten(struct made_task task, double period)
{
    for (int i = 0; i < 10; i++) {
        made_task(task);
        task.start += period;
    }
}

/* Each is ready as the last one ends. Gives the last's id. */
static int add_chain(struct made_task task, int count)
{
    for (int i = 0; i < count; i++) {
        task.after[0] = made_task(task);
        task.ready = task.start += task.time;
    }
    return task.after[0];
}

TEST(busy_workers_are_limited_by_their_kernels)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1});
    add_ten((struct made_task){.name = "light", .time = 990}, 1000);
    add_ten((struct made_task){.name = "heavy", .rank = 1, .time = 1000}, 1000);
    expect_chief("kernels", 0.995, "speed up \"heavy\"", "");
    assert_int_equal(json_array_size(figure("summary.findings")), 1);
}

static void run_on_one_of_four(const char *setting, double time, bool is_pinned)
{
    made_begin((struct made_job){.ranks = 4, .workers = 1, .setting = setting});
    add_ten((struct made_task){.rank = 2, .time = time, .is_pinned = is_pinned}, time);
}

TEST(imbalance_has_advice_for_each_reason_that_tasks_stayed)
{
    /* Rank 2 has 9, 8, ... 0 tasks to spare for three idle workers. */
    const double share = (7 * 3 + 2 + 1) / 40.0;
    run_on_one_of_four("cluster.balancer=none", 5000, false);
    expect_chief("imbalance", share, "Rank 2 ran 50 ms of tasks, and rank 0 none",
                 "cluster.balancer=steal ");
    run_on_one_of_four(NULL, 5000, true);
    expect_chief("imbalance", share, "\"step\" cannot migrate: mark that kernel movable", "");
    run_on_one_of_four(NULL, 15, false);
    expect_chief("imbalance", share, "not worth moving", "");
    run_on_one_of_four(NULL, 200, false);
    expect_chief("imbalance", share, "moved 0 tasks", "cluster.horizon=1ms cluster.batch=2ms ");
    run_on_one_of_four(NULL, 5000, false);
    expect_chief("imbalance", share, "moved 0 tasks. The trace does not show why", "");
    run_on_one_of_four("cluster.balancer=diffuse", 5000, false);
    expect_chief("imbalance", share, "moved 0 tasks", "cluster.balancer=steal ");
}

TEST(imbalance_shows_even_if_it_evens_out)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1, .setting = "cluster.balancer=none"});
    add_ten((struct made_task){.time = 1000}, 1000);
    add_ten((struct made_task){.rank = 1, .submitted = 1e4, .start = 1e4, .time = 1000}, 1000);
    expect_chief("imbalance", 0.45, "at different times", "cluster.balancer=steal ");
}

TEST(a_chain_has_no_setting)
{
    made_begin((struct made_job){.ranks = 2, .workers = 2, .window_full = 3});
    add_chain((struct made_task){.name = "link", .time = 1000}, 1000);
    expect_chief("chain", 0.75 * 0.999, "has 100% of the tasks and takes 1 s, or 100% of the run",
                 "");
    expect_finding(0, "chain", "Split or speed up \"link\"", "");
}

static void run_hops(const char *setting, int bytes)
{
    made_begin((struct made_job){.ranks = 2, .workers = 2, .setting = setting});
    for (int hop = 0, last = 0; hop < 10; hop++) {
        double time = 100.0 * hop;
        int value = made_message(!(hop % 2), hop % 2, last, time, time + 80, bytes);
        last = made_task((struct made_task){
            .rank = hop % 2, .ready = time + 80, .start = time + 80, .time = 20, .after = {value}});
    }
}

TEST(a_chain_of_messages_has_the_settings_that_speed_them_up)
{
    const struct {
        const char *setting;
        int bytes;
        const char *advice;
    } cases[] = {{NULL, 8, ""},
                 {NULL, 8192, "cluster.eager=64KiB "},
                 {"cluster.eager=0", 8, "cluster.eager=64KiB "},
                 {"cluster.eager=100", 101, "cluster.eager=64KiB "},
                 {"cluster.eager=9kB", 8192, ""},
                 {"cluster.eager=1MiB", 8192, ""},
                 {"cluster.credit=0", 8, "cluster.credit=1MiB "}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run_hops(cases[i].setting, cases[i].bytes);
        expect_chief("chain", 0.735, "More workers cannot shorten it. Most of that is 10 messages",
                     cases[i].advice);
        expect_finding(1, "messages", "10 messages", "");
    }
}

/* Four chains, each submitted when the last has ended. */
static void run_chains_in_turn(int window_full, const char *policy)
{
    made_begin(
        (struct made_job){.ranks = 1, .workers = 2, .window_full = window_full, .policy = policy});
    for (int i = 0; i < 4; i++) {
        double start = i * 10000;
        add_chain((struct made_task){.submitted = start, .start = start, .time = 1000}, 10);
    }
}

TEST(short_chains_one_after_another_point_to_the_window_or_the_order)
{
    run_chains_in_turn(7, "steal");
    expect_chief("window", 0.45, "only 25% of the run, and submitting stopped 7 times",
                 "node.window=65536 ");
    run_chains_in_turn(0, "eager");
    expect_chief("order", 0.45, "a higher priority", "node.policy=priority ");
    run_chains_in_turn(0, "priority");
    expect_chief("order", 0.45, "a higher priority", "");
}

TEST(tiny_tasks_are_blamed_whether_they_queue_or_trickle)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1, .policy = "dmda"});
    add_ten((struct made_task){.time = 0.1}, 1.1);
    expect_chief("tiny-tasks", 0.9, "100 ns on average", "node.policy=steal ");
    made_begin((struct made_job){.ranks = 1, .workers = 1});
    for (int i = 0; i < 10; i++)
        made_task((struct made_task){.submitted = 1.1 * i, .start = 1.1 * i, .time = 0.1});
    expect_chief("tiny-tasks", 0.9, "100 ns on average", "");
}

TEST(long_gaps_between_tiny_tasks_are_the_programs)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1});
    made_task((struct made_task){.time = 1});
    made_task((struct made_task){.submitted = 1e6, .start = 1e6, .time = 1});
    expect_chief("program", 1, "doing its own work", "");
}

TEST(a_worker_that_leaves_ready_tasks_is_a_matter_of_scheduling)
{
    made_begin((struct made_job){.ranks = 1, .workers = 2, .policy = "dmda"});
    add_ten((struct made_task){.time = 1000}, 1000);
    expect_chief("scheduling", 0.45, "their own rank had a task ready", "node.policy=steal ");
}

/* Two ranks swap values, and work for 100 of each 1000 microseconds. */
static void run_swaps(double delay, int bytes)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1});
    int last[2] = {0};
    for (int step = 0; step < 8; step++) {
        double time = 1000.0 * step;
        int values[2];
        for (int rank = 0; rank < 2; rank++)
            values[rank] = made_message(!rank, rank, last[!rank], time + delay, time + 900, bytes);
        for (int rank = 0; rank < 2; rank++)
            last[rank] = made_task((struct made_task){.rank = rank,
                                                      .ready = time + 900,
                                                      .start = time + 900,
                                                      .time = 100,
                                                      .after = {last[rank], values[rank]}});
    }
}

TEST(messages_have_advice_by_their_size)
{
    run_swaps(0, 8);
    expect_chief("messages", 0.9, "16 messages carried 128 B. Give", "");
    run_swaps(800, 8192);
    expect_chief("messages", 0.9, "before a value left", "cluster.eager=64KiB ");
    run_swaps(0, 1 << 30);
    expect_chief("messages", 0.9, "16 GiB", "cluster.lookahead=4GiB ");
}

TEST(guests_that_wait_for_their_inputs_should_be_asked_for_sooner)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1});
    made_task((struct made_task){.time = 1000});
    made_guest(0, 0, (struct made_task){.rank = 1, .ready = 900, .start = 900, .time = 100});
    expect_chief("messages", 0.45, "inputs of migrated tasks", "cluster.horizon=40ms ");
}

TEST(idle_cores_beside_a_busy_gpu_are_no_loss)
{
    made_begin((struct made_job){.ranks = 1, .workers = 16, .has_gpu = true, .policy = "dmdap"});
    add_ten((struct made_task){.row = 16, .time = 1000}, 1000);
    add_ten((struct made_task){.row = 17, .time = 1000}, 1000);
    expect_chief("kernels", 1, "or add GPUs", "");
}

static void run_on_gpu(bool copies, const char *setting)
{
    made_begin((struct made_job){
        .ranks = 1, .workers = 1, .has_gpu = true, .policy = "dmdap", .setting = setting});
    add_ten((struct made_task){.row = 1, .start = 750, .time = 250}, 1000);
    if (copies)
        made_copy(0, 0, 9750);
}

TEST(a_gpu_waits_for_copies_or_for_launches)
{
    run_on_gpu(true, NULL);
    expect_chief("copies", 0.75, "1 MiB", "node.policy=dmdas cuda.prefetch=32 ");
    run_on_gpu(true, "cuda.prefetch=0");
    expect_chief("copies", 0.75, "1 MiB", "node.policy=dmdas cuda.prefetch=8 ");
    run_on_gpu(false, NULL);
    expect_chief("scheduling", 0.75, "GPUs were idle", "cuda.pipeline=32 ");
    run_on_gpu(false, "cuda.pipeline=1024");
    expect_chief("scheduling", 0.75, "GPUs were idle", "");
}

static void run_on_slow_core(const char *policy)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1, .has_gpu = true, .policy = policy});
    int slow = made_task((struct made_task){.time = 9000});
    add_chain(
        (struct made_task){.row = 1, .ready = 9000, .start = 9000, .time = 100, .after = {slow}},
        10);
}

TEST(cores_hold_up_a_gpu)
{
    run_on_slow_core("steal");
    expect_chief("slow-cores", 0.9, "9 ms on a core and 100 µs on a GPU", "node.policy=dmdap ");
    run_on_slow_core("dmdap");
    expect_chief("slow-cores", 0.9, "9 ms of the critical path", "policy.caution=4 ");
}

TEST(a_gpu_may_go_unused)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1, .has_gpu = true});
    add_ten((struct made_task){.time = 1000}, 1000);
    expect_chief("kernels", 1, "Workers ran", "");
    expect_finding(1, "idle-gpus", "1 GPU ran 0 tasks", "node.policy=dmdap ");
}

TEST(poor_predictions_and_failures_are_remarks)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1});
    made_task((struct made_task){.time = 1000, .predicted = 600, .has_failed = true});
    made_guest(0, 0, (struct made_task){.name = "odd", .rank = 1, .time = 1000, .predicted = 400});
    expect_chief("kernels", 1, "100%", "");
    expect_finding(1, "predictions", "50% of the tasks' time", "");
    expect_finding(1, "predictions", "\"odd\"", "");
    expect_finding(2, "failures", "1 task failed", "");
}

TEST(a_low_thread_level_is_named_in_place_of_settings)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1, .level = "single"});
    add_ten((struct made_task){.time = 200}, 200);
    expect_chief("imbalance", 0.45, "2 ranks lacked MPI_THREAD_MULTIPLE", "");
    made_begin((struct made_job){.ranks = 2, .workers = 1, .level = "funneled"});
    made_task((struct made_task){.time = 1000});
    made_guest(0, 0, (struct made_task){.rank = 1, .ready = 900, .start = 900, .time = 100});
    expect_chief("messages", 0.45, "2 ranks lacked MPI_THREAD_MULTIPLE", "");
}

TEST(shared_cores_are_blamed_only_where_the_trace_shows_them)
{
    made_begin((struct made_job){.ranks = 1, .workers = 2, .is_crowded = true});
    add_ten((struct made_task){.time = 1000}, 1000);
    expect_chief("scheduling", 0.45, "Workers shared cores", "");
    expect_finding(2, "shared-cores", "On 1 rank", "");
    made_begin((struct made_job){.ranks = 1, .workers = 2});
    add_ten((struct made_task){.time = 1000}, 1000);
    expect_chief("scheduling", 0.45, "The trace does not show why", "");
    assert_int_equal(json_array_size(figure("summary.findings")), 2);
}

TEST(advice_does_not_undo_other_advice)
{
    made_begin((struct made_job){.ranks = 1, .workers = 2, .policy = "priority"});
    add_ten((struct made_task){.time = 1000}, 1000);
    expect_chief("scheduling", 0.45, "a task ready", "");
    made_begin((struct made_job){.ranks = 1, .workers = 2, .has_gpu = true, .policy = "dmdap"});
    add_ten((struct made_task){.time = 1000}, 1000);
    expect_chief("scheduling", 0.45, "a task ready", "");
    run_on_one_of_four("cluster.horizon=40ms", 200, false);
    expect_chief("imbalance", 0.6, "moved 0 tasks", "");
    made_begin((struct made_job){.ranks = 2, .workers = 1, .setting = "cluster.horizon=1ms"});
    made_task((struct made_task){.time = 1000});
    made_guest(0, 0, (struct made_task){.rank = 1, .ready = 900, .start = 900, .time = 100});
    expect_chief("messages", 0.45, "inputs of migrated tasks", "");
}

/* It is ready for 10 of each 90 microseconds until 900. */
static void lend_ten_times(void)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1});
    made_task((struct made_task){.rank = 1, .time = 900});
    for (int i = 9; i >= 0; i--)
        made_return(0, 1, 0, 90 * i, 90 * i + 10);
}

TEST(a_task_is_not_ready_while_it_is_lent)
{
    lend_ten_times();
    made_task((struct made_task){.ready = 900, .start = 900, .time = 100});
    expect_chief("returns", 0.4, "10 times, against 0 migrations", "");
    assert_near(number("usage.shares.2"), 0.05);
    lend_ten_times();
    made_guest(0, 900,
               (struct made_task){.rank = 1, .ready_at_home = 900, .start = 900, .time = 100});
    expect_chief("returns", 0.4, "10 times, against 1 migration", "");
    assert_near(number("usage.shares.2"), 0.05);
}

TEST(returns_that_idle_no_worker_are_a_remark)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1});
    made_task((struct made_task){.rank = 1, .time = 1000});
    made_task((struct made_task){.time = 900});
    made_return(0, 1, 5, 5, 10);
    made_task((struct made_task){.submitted = 5, .ready = 800, .start = 900, .time = 100});
    expect_chief("kernels", 1, "100%", "");
    expect_finding(1, "wasted-moves", "1 time, against 0 migrations", "");
}

TEST(long_times_outside_the_run_come_after_its_findings)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1, .duration = 3.1e6});
    made_task((struct made_task){.submitted = 1e6, .start = 1e6, .time = 1e5});
    expect_chief("kernels", 1, "100% of the run", "");
    expect_finding(1, "outside", "1 s before the first task and 2 s after the last", "");
    made_begin((struct made_job){.ranks = 1, .workers = 1, .duration = 3.1e6});
    made_task((struct made_task){.submitted = 1e6, .start = 1e6, .time = 2e6});
    study();
    assert_int_equal(json_array_size(figure("summary.findings")), 1);
}

static void run_after_a_long_first(double predicted)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1, .has_gpu = true, .policy = "dmdap"});
    add_ten(
        (struct made_task){
            .name = "small", .row = 1, .start = 39000, .time = 100, .predicted = 100},
        100);
    made_task((struct made_task){.name = "small", .row = 1, .time = 39000, .predicted = predicted});
    add_ten(
        (struct made_task){
            .name = "large", .row = 1, .start = 40000, .time = 1000, .predicted = 1000},
        1000);
}

TEST(a_slow_first_run_is_neither_the_kernels_time_nor_a_poor_prediction)
{
    run_after_a_long_first(100);
    expect_chief("first-runs", 0.778, "1 first run took 38.9 ms more", "");
    expect_finding(0, "first-runs", "\"small\"", "");
    expect_finding(1, "kernels", "speed up \"large\"", "");
    assert_int_equal(json_array_size(figure("summary.findings")), 2);
    run_after_a_long_first(39000);
    expect_chief("kernels", 1, "speed up \"small\"", "");
}

static void run_on_two_streams(double predicted)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1, .has_gpu = true, .policy = "dmdap"});
    for (int row = 1; row <= 2; row++)
        add_ten((struct made_task){.row = row, .time = 1000, .predicted = predicted}, 1000);
    study();
}

TEST(a_prediction_on_a_gpu_is_of_a_share_of_it)
{
    run_on_two_streams(400);
    assert_int_equal(json_array_size(figure("summary.findings")), 1);
    run_on_two_streams(200);
    expect_finding(1, "predictions", "100% of the tasks' time", "");
}

TEST(a_run_may_have_no_tasks)
{
    made_begin((struct made_job){.ranks = 3, .workers = 2});
    study();
    expect_finding(0, "no-tasks", "covey_close", "");
}

TEST(a_name_is_cut_between_characters_and_cannot_control_a_terminal)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1});
    made_task((struct made_task){
        .name = "%s\033[2J\xc2\x9b\xe2\x81\xa9éééééééééééééééééééééééééééééé", .time = 100});
    expect_chief("kernels", 1, "\"%s?[2J??éééééééééééééééééééééééééé...\",", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(busy_workers_are_limited_by_their_kernels),
        cmocka_unit_test(imbalance_has_advice_for_each_reason_that_tasks_stayed),
        cmocka_unit_test(imbalance_shows_even_if_it_evens_out),
        cmocka_unit_test(a_chain_has_no_setting),
        cmocka_unit_test(a_chain_of_messages_has_the_settings_that_speed_them_up),
        cmocka_unit_test(a_gpu_may_go_unused),
        cmocka_unit_test(short_chains_one_after_another_point_to_the_window_or_the_order),
        cmocka_unit_test(tiny_tasks_are_blamed_whether_they_queue_or_trickle),
        cmocka_unit_test(long_gaps_between_tiny_tasks_are_the_programs),
        cmocka_unit_test(a_worker_that_leaves_ready_tasks_is_a_matter_of_scheduling),
        cmocka_unit_test(messages_have_advice_by_their_size),
        cmocka_unit_test(guests_that_wait_for_their_inputs_should_be_asked_for_sooner),
        cmocka_unit_test(idle_cores_beside_a_busy_gpu_are_no_loss),
        cmocka_unit_test(a_gpu_waits_for_copies_or_for_launches),
        cmocka_unit_test(cores_hold_up_a_gpu),
        cmocka_unit_test(poor_predictions_and_failures_are_remarks),
        cmocka_unit_test(a_low_thread_level_is_named_in_place_of_settings),
        cmocka_unit_test(shared_cores_are_blamed_only_where_the_trace_shows_them),
        cmocka_unit_test(advice_does_not_undo_other_advice),
        cmocka_unit_test(a_task_is_not_ready_while_it_is_lent),
        cmocka_unit_test(returns_that_idle_no_worker_are_a_remark),
        cmocka_unit_test(long_times_outside_the_run_come_after_its_findings),
        cmocka_unit_test(a_slow_first_run_is_neither_the_kernels_time_nor_a_poor_prediction),
        cmocka_unit_test(a_prediction_on_a_gpu_is_of_a_share_of_it),
        cmocka_unit_test(a_run_may_have_no_tasks),
        cmocka_unit_test(a_name_is_cut_between_characters_and_cannot_control_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, study_forget);
}
