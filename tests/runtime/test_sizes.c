/* Option structs from programs built against older and newer headers. */
#include "runtime/harness.h"

TEST(fields_beyond_an_older_struct_are_ignored)
{
    start("");
    covey_task task = COVEY_TASK(KERNEL(note), NUMBER(7), ON_GPU);
    task.size = offsetof(covey_task, priority);
    assert_ok(covey_submit(runtime, &task));
    WAIT();
    assert_int_equal(seen.notes[0], 7);
    covey_handle_spec spec = COVEY_HANDLE(.rows = 8, .element_size = 8, .owner = 99);
    spec.size = offsetof(covey_handle_spec, is_shared);
    assert_int_equal(covey_handle_owner(create_handle(spec)), 0);
}

TEST(a_newer_struct_is_accepted_while_its_new_fields_are_zero)
{
    start("");
    struct {
        covey_task task;
        uint64_t novelty;
    } newer = {COVEY_TASK(KERNEL(note)), 0};
    newer.task.size = sizeof newer;
    assert_ok(covey_submit(runtime, &newer.task));
    newer.novelty = 1;
    assert_refused(covey_submit(runtime, &newer.task), "covey_task sets a field");
}

TEST(a_size_left_unset_is_refused)
{
    start("");
    covey_runtime *other;
    covey_kernel *kernel;
    covey_handle *handle;
    covey_array *array;
    assert_refused(covey_open(MPI_COMM_WORLD, &(covey_options){0}, &other), "covey_options.size");
    assert_refused(covey_submit(runtime, &(covey_task){0}), "covey_task.size");
    assert_refused(covey_kernel_create(runtime, &(covey_kernel_spec){0}, &kernel), "spec.size");
    assert_refused(covey_handle_create(runtime, &(covey_handle_spec){0}, &handle), "spec.size");
    assert_refused(covey_array_create(runtime, &(covey_array_spec){0}, &array), "spec.size");
    assert_refused(covey_prefetch(HANDLE(.rows = 1), &(covey_access){0}), "covey_access.size");
    assert_refused(covey_stats_query(runtime, &(covey_stats){0}), "covey_stats.size");
}

TEST(older_stats_are_not_overrun)
{
    start("");
    SUBMIT(note, NUMBER(0));
    WAIT();
    covey_stats older = {.size = offsetof(covey_stats, tasks_cpu), .tasks_cpu = 99};
    assert_ok(covey_stats_query(runtime, &older));
    assert_int_equal(older.tasks, 1);
    assert_int_equal(older.tasks_cpu, 99);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(fields_beyond_an_older_struct_are_ignored),
        CASE(a_newer_struct_is_accepted_while_its_new_fields_are_zero),
        CASE(a_size_left_unset_is_refused),
        CASE(older_stats_are_not_overrun),
    };
    return RUN_TESTS(tests);
}
