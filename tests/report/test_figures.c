/* The numbers behind the page's charts. */
#include "report/study.h"

#include <stdlib.h>

static void expect_json(const char *path, const char *expected)
{
    char *text = json_dumps(figure(path), JSON_COMPACT | JSON_ENCODE_ANY);
    assert_string_equal(text, expected);
    free(text);
}

/* Rank 1's task starts a chain that a message takes to rank 0, where it is earlier in the file. */
static void run_across_ranks(void)
{
    made_begin((struct made_job){.ranks = 2, .workers = 1});
    int beside = made_task((struct made_task){.name = "beside", .time = 350});
    int first =
        made_task((struct made_task){.name = "first", .rank = 1, .time = 300, .predicted = 250});
    int value = made_message(1, 0, first, 320, 420, 4096);
    made_task((struct made_task){
        .name = "last", .ready = 420, .start = 500, .time = 500, .after = {beside, value}});
    made_guest(
        0, 600,
        (struct made_task){.name = "last", .rank = 1, .start = 700, .time = 100, .after = {999}});
    made_load(1, 0, 2);
    made_load(1, 250.5, 0);
    study();
}

TEST(the_critical_path_follows_messages)
{
    run_across_ranks();
    assert_near(number("path.time"), 300 + 100 + 500);
    assert_near(number("path.messageTime"), 100);
    expect_json("path.tasks", "2");
    expect_json("path.longest", "[{\"kernel\":1,\"rank\":0,\"start\":500.0,\"time\":500.0},"
                                "{\"kernel\":2,\"rank\":1,\"start\":0.0,\"time\":300.0}]");
}

TEST(the_charts_have_what_happened)
{
    run_across_ranks();
    expect_json("kernels", "[\"beside\",\"last\",\"first\"]");
    expect_json("timeline.rows.1.blocks", "[0,300000,1,100,2,0,1,400000,100000,1,100,1,1,0]");
    expect_json("timeline.arrows", "[[0,600000,3,700000]]");
    expect_json("traffic.cells", "[[0,1,0.0,0,1],[1,0,4096.0,1,0]]");
    expect_json("points", "[[2,250.0,300.0]]");
    expect_json("ranks.0.busy", "[850.0,0.0]");
    expect_json("load.1.249", "2000");
    expect_json("load.1.250", "1000");
    expect_json("load.1.251", "0");
    expect_json("usage.byRank.1.299", "100");
    expect_json("usage.byRank.1.300", "0");
    assert_near(number("summary.utilisation"), 1250.0 / 2000);
}

TEST(every_moment_of_every_worker_has_one_cause)
{
    run_across_ranks();
    double total = 0;
    for (size_t i = 0; i < json_array_size(figure("usage.shares")); i++)
        total += json_number_value(json_array_get(figure("usage.shares"), i));
    assert_near(total, 1);
}

TEST(a_long_run_is_merged_and_sampled_but_loses_no_task)
{
    enum { TASKS = 50000, FIELDS = 7 };
    made_begin((struct made_job){.ranks = 1, .workers = 1});
    int last = 0;
    for (int i = 0; i < TASKS; i++)
        last = made_task(
            (struct made_task){.start = 10.0 * i, .time = 9, .predicted = 8, .after = {last}});
    made_task((struct made_task){.name = "long", .start = 10.0 * TASKS, .time = 1000});
    study();
    const json_t *blocks = figure("timeline.rows.0.blocks");
    size_t size = json_array_size(blocks);
    assert_in_range(size / FIELDS, 10000, 40000);
    json_int_t tasks = 0;
    for (size_t i = 0; i < size; i += FIELDS)
        tasks += json_integer_value(json_array_get(blocks, i + 2));
    assert_int_equal(tasks, TASKS + 1);
    assert_int_equal(json_integer_value(json_array_get(blocks, size - FIELDS + 1)), 1000000);
    assert_in_range(json_array_size(figure("points")), 1990, 2010);
    assert_near(number("path.time"), 9.0 * TASKS);
}

TEST(many_ranks_share_the_cells_of_the_traffic_matrix)
{
    made_begin((struct made_job){.ranks = 256, .workers = 1});
    made_message(252, 4, 0, 0, 1, 10);
    made_message(255, 7, 0, 0, 1, 20);
    study();
    expect_json("traffic", "{\"width\":4,\"cells\":[[63,1,30.0,2,0]]}");
}

TEST(kernels_past_the_thousandth_share_an_entry)
{
    made_begin((struct made_job){.ranks = 1, .workers = 1});
    for (int i = 0; i < 1100; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i % 1050);
        made_task((struct made_task){.name = name, .start = i, .time = 1});
    }
    study();
    expect_json("kernels.1000", "\"(further kernels)\"");
    expect_json("tallies.1000.tasks", "50");
    expect_json("tallies.0.tasks", "2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_critical_path_follows_messages),
        cmocka_unit_test(the_charts_have_what_happened),
        cmocka_unit_test(every_moment_of_every_worker_has_one_cause),
        cmocka_unit_test(a_long_run_is_merged_and_sampled_but_loses_no_task),
        cmocka_unit_test(many_ranks_share_the_cells_of_the_traffic_matrix),
        cmocka_unit_test(kernels_past_the_thousandth_share_an_entry),
    };
    return cmocka_run_group_tests(tests, NULL, study_forget);
}
