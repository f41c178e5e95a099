/* Commutative updates, reductions and scratch buffers on one rank. */
#include "runtime/harness.h"

static int multiply(const covey_call *call)
{
    *element(&call->data[0], 0) *= *element(&call->data[1], 0);
    return 0;
}

static int add(const covey_call *call)
{
    *element(&call->data[0], 0) += *element(&call->data[1], 0);
    return 0;
}

static int set_to_one(const covey_call *call)
{
    *element(&call->data[0], 0) = 1;
    return 0;
}

static int twice(const covey_call *call)
{
    *element(&call->data[0], 0) *= 2;
    return 0;
}

/* Ends only if another runs beside it. */
static int meet_and_increment(const covey_call *call)
{
    note(call);
    AWAIT(seen.note_count >= 2);
    return increment(call);
}

/* The first task waits for a hold, and the second for nothing but the first. */
static covey_hold *submit_late_then_early(covey_use use)
{
    covey_handle *late = HANDLE(.rows = 1);
    covey_hold *hold = ACQUIRE(late, .mode = COVEY_MODE_WRITE);
    SUBMIT(note, COVEY_USES(COVEY_READ(late), use), NUMBER(1));
    SUBMIT(note, COVEY_USES(use), NUMBER(2));
    return hold;
}

TEST(a_commutative_update_passes_one_that_is_not_ready)
{
    start("");
    covey_hold *hold = submit_late_then_early(COVEY_COMMUTE(HANDLE(.rows = 1)));
    AWAIT(seen.note_count == 1);
    assert_ok(covey_release(hold));
    WAIT();
    assert_int_equal(seen.notes[0], 2);
    assert_int_equal(seen.notes[1], 1);
}

TEST(nothing_passes_in_a_reproducible_run)
{
    static const covey_mode modes[] = {COVEY_MODE_COMMUTE, COVEY_MODE_REDUCE};
    for (size_t i = 0; i < COUNT(modes); i++) {
        start("node.reproducible=true");
        covey_hold *hold = submit_late_then_early(
            (covey_use){HANDLE(.rows = 1, .combine = KERNEL(add)), modes[i]});
        linger();
        assert_int_equal(seen.note_count, 0);
        assert_ok(covey_release(hold));
        WAIT();
        assert_int_equal(seen.notes[0], 1);
    }
}

TEST(a_reproducible_run_gives_a_kernel_to_one_kind_of_worker)
{
    start_with_gpus(1, "node.reproducible=true");
    for (int i = 0; i < 200; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))));
    WAIT();
    assert_int_equal(stats().tasks_gpu, 200);
    assert_int_equal(stats().tasks_cpu, 0);
}

static int increment_both(const covey_call *call)
{
    ++*element(&call->data[0], 0);
    return increment(call);
}

/* In a ring, taking turns one handle at a time would deadlock. */
TEST(commutative_updates_of_several_handles_exclude_each_other)
{
    enum { RING = 5, ROUNDS = 2000 };
    start("cpu.workers=4");
    covey_handle *x[RING];
    for (int i = 0; i < RING; i++)
        x[i] = HANDLE(.rows = 1);
    for (int i = 0; i < RING * ROUNDS; i++)
        SUBMIT(increment_both,
               COVEY_USES(COVEY_COMMUTE(x[i % RING]), COVEY_COMMUTE(x[(i + 1) % RING])));
    for (int i = 0; i < RING; i++)
        assert_int_equal(value_of(x[i]), 2 * ROUNDS);
}

TEST(reducing_tasks_run_at_once_and_add_to_the_old_value)
{
    start("");
    int64_t sum = 40;
    covey_handle *x = HANDLE(.rows = 1, .ptr = &sum, .combine = KERNEL(add));
    SUBMIT(meet_and_increment, COVEY_USES(COVEY_REDUCE(x)));
    SUBMIT(meet_and_increment, COVEY_USES(COVEY_REDUCE(x)));
    WAIT();
    assert_int_equal(sum, 42);
}

static covey_handle *product_of_one(void)
{
    covey_handle *x =
        HANDLE(.rows = 1, .combine = KERNEL(multiply), .identity = KERNEL(set_to_one));
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(1));
    return x;
}

TEST(partial_values_start_as_the_identity_on_any_worker)
{
    start_with_gpus(2, "");
    covey_handle *x = product_of_one();
    for (int i = 0; i < 60; i++)
        SUBMIT(twice, COVEY_USES(COVEY_REDUCE(x)), .kind = i % 2 ? COVEY_KIND_GPU : COVEY_KIND_CPU);
    assert_int_equal(value_of(x), (int64_t)1 << 60);
}

TEST(a_commutative_update_does_not_pass_a_reduction)
{
    start("");
    covey_handle *x = product_of_one();
    covey_handle *late = HANDLE(.rows = 1);
    covey_hold *hold = ACQUIRE(late, .mode = COVEY_MODE_WRITE);
    SUBMIT(twice, COVEY_USES(COVEY_REDUCE(x), COVEY_READ(late)));
    SUBMIT(increment, COVEY_USES(COVEY_COMMUTE(x)));
    linger();
    assert_ok(covey_release(hold));
    assert_int_equal(value_of(x), 3);
}

TEST(a_failed_reducing_task_fails_the_sum)
{
    start("");
    covey_handle *x = HANDLE(.name = "sum", .rows = 1, .combine = KERNEL(add));
    SUBMIT(increment, COVEY_USES(COVEY_REDUCE(x)));
    SUBMIT(refuse, COVEY_USES(COVEY_REDUCE(x)), NUMBER(7));
    SUBMIT(note, COVEY_USES(COVEY_READ(x)));
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "handle \"sum\"");
    assert_int_equal(seen.note_count, 0);
}

TEST(a_reduction_needs_a_combine_kernel_and_the_handle_to_itself)
{
    start("");
    covey_handle *x = HANDLE(.rows = 1, .combine = KERNEL(add));
    assert_refused(TRY(note, COVEY_USES(COVEY_REDUCE(HANDLE(.rows = 1)))), "no `combine` kernel");
    assert_refused(TRY(note, COVEY_USES(COVEY_REDUCE(x), COVEY_READ(x))), "cannot use it again");
    covey_hold *hold;
    assert_refused(covey_acquire(x, &COVEY_ACCESS(.mode = COVEY_MODE_REDUCE), &hold), "mode");
}

TEST(tasks_with_the_same_scratch_handle_run_at_once_and_leave_it_alone)
{
    start("");
    covey_handle *x = HANDLE(.rows = 3, .columns = 2);
    SUBMIT(meet_and_increment, COVEY_USES(COVEY_SCRATCH(x)));
    SUBMIT(meet_and_increment, COVEY_USES(COVEY_SCRATCH(x)));
    WAIT();
    assert_int_equal(value_of(x), 0);
}

TEST(scratch_buffers_are_reused_and_never_copied)
{
    enum { ROWS = 1 << 16 };
    start_with_gpus(1, "cuda.memory=2MiB");
    covey_handle *x = HANDLE(.rows = ROWS);
    for (int i = 0; i < 50; i++)
        SUBMIT(set, COVEY_USES(COVEY_SCRATCH(x)), NUMBER(i), ON_GPU);
    WAIT();
    assert_int_equal(stats().bytes_to_device + stats().bytes_from_device, 0);
    assert_in_range(test_devices_peak(), ROWS * sizeof(int64_t), 2 << 20);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_commutative_update_passes_one_that_is_not_ready),
        CASE(nothing_passes_in_a_reproducible_run),
        CASE(a_reproducible_run_gives_a_kernel_to_one_kind_of_worker),
        CASE(commutative_updates_of_several_handles_exclude_each_other),
        CASE(reducing_tasks_run_at_once_and_add_to_the_old_value),
        CASE(partial_values_start_as_the_identity_on_any_worker),
        CASE(a_commutative_update_does_not_pass_a_reduction),
        CASE(a_failed_reducing_task_fails_the_sum),
        CASE(a_reduction_needs_a_combine_kernel_and_the_handle_to_itself),
        CASE(tasks_with_the_same_scratch_handle_run_at_once_and_leave_it_alone),
        CASE(scratch_buffers_are_reused_and_never_copied),
    };
    return RUN_TESTS(tests);
}
