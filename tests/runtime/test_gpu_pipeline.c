/* Which tasks a GPU worker launches, and when. */
#include "runtime/harness.h"

enum { TASKS = 20 };

TEST(tasks_keep_to_their_kind_and_device)
{
    start_with_gpus(2, "cpu.workers=1");
    covey_handle *x = HANDLE(.rows = 1);
    for (int i = 0; i < TASKS; i++) {
        SUBMIT(note, COVEY_USES(COVEY_UPDATE(x)), ON_CPU);
        SUBMIT(note, COVEY_USES(COVEY_UPDATE(x)), .gpu = COVEY_GPU(0));
        SUBMIT(note, COVEY_USES(COVEY_UPDATE(x)), .gpu = COVEY_GPU(1));
    }
    WAIT();
    for (int i = 0; i < 3 * TASKS; i++)
        assert_int_equal(seen.notes[i], i % 3);
    assert_int_equal(stats().tasks_cpu, TASKS);
    assert_int_equal(stats().tasks_gpu, 2 * TASKS);
}

static void check_while_paused(const char *settings, int launches, size_t copies)
{
    int64_t buffers[TASKS] = {0};
    start_with_gpus(1, settings);
    test_devices_pause(true);
    for (int i = 0; i < TASKS; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1, .ptr = &buffers[i]))), ON_GPU);
    AWAIT(seen.launches >= launches && stats().bytes_to_device >= copies * sizeof *buffers);
    linger();
    assert_int_equal(seen.launches, launches);
    assert_int_equal(stats().bytes_to_device, copies * sizeof *buffers);
    test_devices_pause(false);
    WAIT();
    for (int i = 0; i < TASKS; i++)
        assert_int_equal(buffers[i], 1);
}

TEST(the_pipeline_is_as_deep_as_its_setting)
{
    check_while_paused("cuda.prefetch=0", 8, 8);
    check_while_paused("cuda.prefetch=0 cuda.pipeline=1", 1, 1);
    check_while_paused("cuda.prefetch=0 cuda.pipeline=13 cuda.streams=1", 13, 13);
}

TEST(inputs_are_copied_ahead_for_as_many_tasks_as_set)
{
    check_while_paused("cuda.pipeline=2", 2, 2 + 8);
    check_while_paused("cuda.pipeline=2 cuda.prefetch=3", 2, 2 + 3);
}

TEST(a_chain_launches_before_its_first_task_ends)
{
    start_with_gpus(1, "");
    covey_handle *x = HANDLE(.rows = 1);
    covey_handle *digits = HANDLE(.rows = 1);
    test_devices_pause(true);
    for (int i = 0; i < 4; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
        SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(digits)), ON_GPU);
    }
    AWAIT(seen.launches == 8);
    test_devices_pause(false);
    assert_int_equal(value_of(digits), 1234);
}

static void check_cpu_follows_gpu(size_t rows, covey_mode on_gpu, covey_mode on_cpu)
{
    start_with_gpus(1, "");
    covey_handle *x = HANDLE(.rows = rows);
    test_devices_pause(true);
    SUBMIT(note, COVEY_USES({x, on_gpu}), ON_GPU);
    SUBMIT(note, COVEY_USES({x, on_cpu}), ON_CPU);
    AWAIT(seen.launches == 1);
    linger();
    assert_int_equal(seen.note_count, 0);
    test_devices_pause(false);
}

TEST(a_cpu_task_waits_for_a_kernel_and_not_just_its_launch)
{
    check_cpu_follows_gpu(1, COVEY_MODE_WRITE, COVEY_MODE_READ);
    check_cpu_follows_gpu(0, COVEY_MODE_WRITE, COVEY_MODE_READ);
    check_cpu_follows_gpu(0, COVEY_MODE_READ, COVEY_MODE_WRITE);
}

TEST(an_empty_handle_orders_tasks_on_all_workers)
{
    start_with_gpus(2, "");
    covey_handle *token = HANDLE(.rows = 0);
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        covey_memory memory = (covey_memory)random_below(&seed, 3);
        SUBMIT(note, COVEY_USES(COVEY_UPDATE(token)), NUMBER(i), .gpu = memory,
               .kind = memory ? COVEY_KIND_GPU : COVEY_KIND_CPU);
    }
    WAIT();
    for (int i = 0; i < 200; i++)
        assert_int_equal(seen.notes[i], i);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(tasks_keep_to_their_kind_and_device),
        CASE(the_pipeline_is_as_deep_as_its_setting),
        CASE(inputs_are_copied_ahead_for_as_many_tasks_as_set),
        CASE(a_chain_launches_before_its_first_task_ends),
        CASE(a_cpu_task_waits_for_a_kernel_and_not_just_its_launch),
        CASE(an_empty_handle_orders_tasks_on_all_workers),
    };
    return RUN_TESTS(tests);
}
