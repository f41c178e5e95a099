/* The order in which one rank's tasks run, and what they are given. */
#include "runtime/harness.h"

TEST(conflicting_tasks_wait_and_others_do_not)
{
    for (covey_mode first = COVEY_MODE_READ; first <= COVEY_MODE_UPDATE; first++) {
        for (covey_mode second = COVEY_MODE_READ; second <= COVEY_MODE_UPDATE; second++) {
            start("");
            covey_handle *x = HANDLE(.rows = 1);
            bool both_read = first == COVEY_MODE_READ && second == COVEY_MODE_READ;
            SUBMIT(stall, COVEY_USES({x, first}));
            SUBMIT(note, COVEY_USES({x, second}));
            SUBMIT(note, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))));
            AWAIT(seen.note_count >= 1 + both_read);
            linger();
            assert_int_equal(seen.note_count, 1 + both_read);
            seen.gate_is_open = true;
            WAIT();
            assert_int_equal(seen.note_count, 2);
        }
    }
}

TEST(each_reader_sees_the_write_before_it)
{
    start("");
    covey_handle *x = HANDLE(.rows = 100);
    covey_handle *digits = HANDLE(.rows = 100);
    for (int i = 1; i <= 9; i++) {
        SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(i));
        SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(digits)));
    }
    assert_int_equal(value_of(digits), 123456789);
}

TEST(a_handle_may_appear_twice_in_a_task)
{
    start("");
    covey_handle *x = HANDLE(.rows = 3);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x), COVEY_WRITE(x)), NUMBER(1));
    SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(x)));
    SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_READ(x), COVEY_WRITE(x)));
    assert_int_equal(value_of(x), 121);
}

static int sum_arguments(const covey_call *call)
{
    for (size_t i = 0; i < call->args_size / sizeof(int64_t); i++)
        *element(call->data, 0) += ((const int64_t *)call->args)[i];
    return (uintptr_t)call->args % _Alignof(max_align_t) != 0;
}

TEST(arguments_of_any_size_are_copied_at_submission)
{
    static int64_t arguments[100000];
    start("");
    covey_handle *sum = HANDLE(.rows = 1);
    SUBMIT(stall, COVEY_USES(COVEY_UPDATE(sum)));
    for (size_t count = 1; count <= COUNT(arguments); count *= 10) {
        for (size_t i = 0; i < count; i++)
            arguments[i] = 1;
        SUBMIT(sum_arguments, COVEY_USES(COVEY_UPDATE(sum)), .args = arguments,
               .args_size = count * sizeof *arguments);
        for (size_t i = 0; i < count; i++)
            arguments[i] = -1;
    }
    seen.gate_is_open = true;
    assert_int_equal(value_of(sum), 111111);
}

TEST(ready_tasks_run_by_priority_and_then_by_age)
{
    const int priorities[] = {0, 5, -3, 5, 0, 9, -3, 0};
    const int64_t expected[] = {5, 1, 3, 0, 4, 7, 2, 6};
    start("cpu.workers=1");
    covey_handle *x = HANDLE(.rows = 1);
    SUBMIT(stall, COVEY_USES(COVEY_UPDATE(x)));
    for (int i = 0; i < (int)COUNT(priorities); i++)
        SUBMIT(note, COVEY_USES(COVEY_READ(x)), NUMBER(i), .priority = priorities[i]);
    seen.gate_is_open = true;
    WAIT();
    assert_memory_equal(seen.notes, expected, sizeof expected);
}

TEST(tasks_outlive_their_destroyed_handles)
{
    int64_t result = 0;
    start("");
    covey_handle *x = HANDLE(.rows = 1);
    covey_handle *y = HANDLE(.rows = 1, .ptr = &result);
    SUBMIT(stall, COVEY_USES(COVEY_UPDATE(x)));
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(7));
    SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(y)));
    assert_ok(covey_handle_destroy(x));
    assert_ok(covey_handle_destroy(y));
    seen.gate_is_open = true;
    WAIT();
    assert_int_equal(result, 7);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(conflicting_tasks_wait_and_others_do_not),
        CASE(each_reader_sees_the_write_before_it),
        CASE(a_handle_may_appear_twice_in_a_task),
        CASE(arguments_of_any_size_are_copied_at_submission),
        CASE(ready_tasks_run_by_priority_and_then_by_age),
        CASE(tasks_outlive_their_destroyed_handles),
    };
    return RUN_TESTS(tests);
}
