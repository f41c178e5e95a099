/* Models from one runtime to the next, on any number of ranks. */
#include "runtime.h"

#include "models/sandbox.h"
#include "node/model_saved.h"
#include "runtime/harness.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SAVING_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)
#define BOTH "models.load=true models.save=true"

static covey_kernel *kernel;
static char folders[SIDES][PATH_MAX];
static atomic_int slow_runs;

static int set_up(void **state)
{
    (void)state;
    if (rank == 0)
        sandbox_create();
    MPI_Bcast(sandbox, sizeof sandbox, MPI_CHAR, 0, MPI_COMM_WORLD);
    sandbox_enter();
    return 0;
}

static void finish(void)
{
    stop(NULL);
    MPI_Barrier(MPI_COMM_WORLD);
}

static int tear_down(void **state)
{
    (void)state;
    finish();
    if (rank == 0)
        sandbox_remove();
    return 0;
}

static int slow(const covey_call *call)
{
    (void)call;
    slow_runs++;
    test_device_spend(1e6);
    return 0;
}

static int fast(const covey_call *call)
{
    (void)call;
    test_device_spend(100);
    return 0;
}

static int launch_slow(const covey_call *call)
{
    return test_device_launch(call, slow);
}

static int launch_fast(const covey_call *call)
{
    return test_device_launch(call, fast);
}

static void begin(const char *settings, bool is_fast_first)
{
    const covey_implementation pair[] = {COVEY_IMPLEMENTATION(.name = "slow", .cuda = launch_slow),
                                         COVEY_IMPLEMENTATION(.name = "fast", .cuda = launch_fast)};
    finish();
    start_with_gpus(1, settings);
    assert_ok(covey_kernel_create(
        runtime,
        &COVEY_KERNEL(.name = "k", .cpu = increment,
                      COVEY_IMPLEMENTATIONS(&pair[is_fast_first], &pair[!is_fast_first])),
        &kernel));
    assert_true(saved_models_folder(&runtime->node, COVEY_KIND_CPU, folders[SIDE_CPU]));
    assert_true(saved_models_folder(&runtime->node, COVEY_KIND_GPU, folders[SIDE_GPU]));
}

/* Returns how many ran the slow implementation. */
static int run_tasks(covey_kind kind, int rows)
{
    covey_handle *x = HANDLE(.rows = (size_t)rows);
    slow_runs = 0;
    for (int i = 0; i < 20; i++) {
        assert_ok(
            covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)), .kind = kind)));
        WAIT_FOR_COMPLETION();
    }
    return slow_runs;
}

static size_t count_rows(enum side side)
{
    struct model_table table = {0};
    model_store_load(folders[side], "k", true, &table);
    size_t count = table.count;
    model_table_free(&table);
    return count;
}

TEST(each_rank_profits_from_what_another_has_learned)
{
    begin(BOTH, false);
    assert_true(run_tasks(COVEY_KIND_GPU, 1 + rank) > 0);
    begin(BOTH, false);
    assert_int_equal(run_tasks(COVEY_KIND_GPU, 1 + (rank + 1) % rank_count), 0);
}

TEST(implementations_are_known_by_name)
{
    begin(BOTH, false);
    run_tasks(COVEY_KIND_GPU, 1);
    begin(BOTH, true);
    assert_int_equal(run_tasks(COVEY_KIND_GPU, 1), 0);
}

TEST(a_name_may_be_in_other_letter_case)
{
    begin(BOTH, false);
    run_tasks(COVEY_KIND_GPU, 1);
    finish();
    if (rank == 0) {
        const char *path = ".cache/covey/models/gpu-test-device/k.yaml";
        char text[1024];
        snprintf(text, sizeof text, "%s", read_text(path));
        char *name = strstr(text, "slow");
        assert_non_null(name);
        name[0] = 'S';
        write_text(path, text);
    }
    begin(BOTH, false);
    assert_int_equal(run_tasks(COVEY_KIND_GPU, 1), 0);
}

TEST(each_type_of_hardware_has_its_file_in_the_home)
{
    begin(BOTH, false);
    run_tasks(COVEY_KIND_GPU, 1);
    run_tasks(COVEY_KIND_CPU, 1 + rank);
    finish();
    assert_non_null(strstr(read_text(".cache/covey/models/gpu-test-device/k.yaml"), "\"fast\""));
    assert_int_equal(count_rows(SIDE_GPU), 2);
    assert_int_equal(count_rows(SIDE_CPU), rank_count);
}

TEST(many_rows_cross_between_ranks)
{
    enum { SHAPES = 128 };
    begin(BOTH, false);
    for (size_t i = 1; i <= SHAPES; i++) {
        covey_handle *x = HANDLE(.rows = i, .columns = (size_t)rank + 1);
        assert_ok(covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)), ON_CPU)));
    }
    finish();
    assert_int_equal(count_rows(SIDE_CPU), SHAPES * rank_count);
}

TEST(ranks_may_save_apart_or_not_at_all)
{
    char settings[64];
    snprintf(settings, sizeof settings, "models.dir=of-%d models.save=%s", rank,
             rank == 1 ? "false" : "true");
    begin(settings, false);
    run_tasks(COVEY_KIND_CPU, 1 + rank);
    finish();
    assert_int_equal(count_rows(SIDE_CPU), rank != 1);
    assert_int_equal(access(".cache", F_OK), -1);
}

TEST(loading_and_saving_can_be_turned_off)
{
    begin("models.load=true", false);
    run_tasks(COVEY_KIND_GPU, 1);
    begin(BOTH, false);
    assert_int_equal(count_rows(SIDE_GPU), 0);
    run_tasks(COVEY_KIND_GPU, 1);
    begin("models.save=true", false);
    assert_true(run_tasks(COVEY_KIND_GPU, 1) > 0);
}

static void expect_one_warning_from_a_run(const char *words)
{
    warnings_begin();
    begin(BOTH, false);
    run_tasks(COVEY_KIND_GPU, 1);
    run_tasks(COVEY_KIND_CPU, 1);
    finish();
    if (rank == 0)
        expect_warning(words);
    else
        assert_string_equal(warnings_end(), "");
}

TEST(a_damaged_file_costs_the_job_one_warning)
{
    begin(BOTH, false);
    run_tasks(COVEY_KIND_GPU, 1);
    finish();
    if (rank == 0)
        write_text(".cache/covey/models/gpu-test-device/k.yaml", "{{{");
    expect_one_warning_from_a_run("damaged");
    assert_int_equal(count_rows(SIDE_GPU), 2);
}

TEST(so_does_a_home_that_cannot_be_written)
{
    if (rank == 0)
        write_text(".cache", "");
    expect_one_warning_from_a_run("cannot save models");
}

TEST(a_damaged_file_is_replaced_though_its_kernel_has_no_task)
{
    begin(BOTH, false);
    run_tasks(COVEY_KIND_GPU, 1);
    finish();
    if (rank == 0)
        write_text(".cache/covey/models/gpu-test-device/k.yaml", "{{{");
    for (int run = 0; run < 2; run++) {
        warnings_begin();
        begin(BOTH, false);
        finish();
        if (rank == 0 && run == 0)
            expect_warning("damaged");
        else
            assert_string_equal(warnings_end(), "");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SAVING_TEST(each_rank_profits_from_what_another_has_learned),
        SAVING_TEST(implementations_are_known_by_name),
        SAVING_TEST(a_name_may_be_in_other_letter_case),
        SAVING_TEST(each_type_of_hardware_has_its_file_in_the_home),
        SAVING_TEST(many_rows_cross_between_ranks),
        SAVING_TEST(ranks_may_save_apart_or_not_at_all),
        SAVING_TEST(loading_and_saving_can_be_turned_off),
        SAVING_TEST(a_damaged_file_costs_the_job_one_warning),
        SAVING_TEST(so_does_a_home_that_cannot_be_written),
        SAVING_TEST(a_damaged_file_is_replaced_though_its_kernel_has_no_task),
    };
    return RUN_TESTS(tests);
}
