/* Kernels and devices that fail, on one rank. */
#include "runtime/harness.h"

#include <string.h>

#define assert_wait_fails(text)                                                                    \
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, text)

TEST(only_dependants_of_a_failed_task_are_skipped)
{
    for (covey_kind kind = COVEY_KIND_CPU; kind <= COVEY_KIND_GPU; kind++) {
        start_with_gpus(1, "");
        covey_handle *input = HANDLE(.rows = 1);
        covey_handle *x = HANDLE(.name = "x", .rows = 1);
        covey_handle *y = HANDLE(.rows = 1);
        SUBMIT(refuse, COVEY_USES(COVEY_READ(input), COVEY_WRITE(x)), NUMBER(42), .kind = kind);
        SUBMIT(note, COVEY_USES(COVEY_READ(x), COVEY_WRITE(y)), ON_GPU);
        SUBMIT(note, COVEY_USES(COVEY_READ(y)), ON_CPU);
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(input)));
        assert_wait_fails("\"refuse\" that writes handle \"x\" failed on rank 0: it returned 42");
        assert_int_equal(seen.note_count, 0);
        assert_int_equal(value_of(input), 1);
        WAIT();
    }
}

TEST(the_first_failure_is_first_in_submission_order)
{
    start("");
    covey_handle *late = HANDLE(.rows = 1);
    covey_handle *early = HANDLE(.rows = 1);
    covey_hold *hold = ACQUIRE(late, .mode = COVEY_MODE_READ);
    SUBMIT(refuse, COVEY_USES(COVEY_UPDATE(late)), NUMBER(1));
    SUBMIT(refuse, COVEY_USES(COVEY_UPDATE(early)), NUMBER(2));
    covey_hold *none = NULL;
    assert_fails(covey_acquire(early, NULL, &none), COVEY_ERROR_TASK, "returned 2");
    assert_null(none);
    assert_ok(covey_release(hold));
    assert_wait_fails("returned 1");
}

TEST(a_failed_value_stays_failed_until_it_is_written)
{
    start("");
    covey_handle *x = HANDLE(.name = "x", .rows = 1);
    for (int by_hold = 0; by_hold < 2; by_hold++) {
        SUBMIT(refuse, COVEY_USES(COVEY_UPDATE(x)), NUMBER(1));
        assert_wait_fails("returned 1");
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
        assert_wait_fails("\"increment\" was skipped on rank 0: it reads handle \"x\"");
        if (by_hold) {
            covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_WRITE);
            *held(hold) = 5;
            assert_ok(covey_release(hold));
        } else {
            SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(5));
        }
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
        assert_int_equal(value_of(x), 6);
        WAIT();
    }
}

TEST(the_user_may_rewrite_a_failed_buffer_after_a_default_wait)
{
    static int64_t buffer;
    start("");
    covey_handle *x = HANDLE(.rows = 1, .ptr = &buffer);
    SUBMIT(refuse, COVEY_USES(COVEY_UPDATE(x)), NUMBER(1));
    assert_wait_fails("returned 1");
    buffer = 5;
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    WAIT();
    assert_int_equal(buffer, 6);
}

TEST(close_reports_a_failure)
{
    start("");
    SUBMIT(refuse, NUMBER(-3));
    assert_fails(try_stop(), COVEY_ERROR_TASK, "returned -3");
}

TEST(a_broken_device_fails_the_wait_and_spares_the_cpus)
{
    int64_t buffers[20] = {0};
    start_with_gpus(1, "");
    test_devices_pause(true);
    for (size_t i = 0; i < COUNT(buffers); i++) {
        covey_handle *x = HANDLE(.rows = 1, .ptr = &buffers[i]);
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
        SUBMIT(note, COVEY_USES(COVEY_READ(x)), ON_CPU);
    }
    AWAIT(seen.launches > 0);
    test_devices_break();
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_DEVICE, "broken");
    assert_int_equal(seen.note_count, 0);
    SUBMIT(note, ON_CPU);
    WAIT();
    assert_int_equal(seen.note_count, 1);
}

TEST(a_value_stranded_on_a_broken_device_cannot_be_acquired)
{
    start_with_gpus(1, "");
    covey_handle *x = HANDLE(.name = "x", .rows = 1);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
    WAIT();
    test_devices_break();
    covey_hold *hold;
    assert_int_not_equal(covey_acquire(x, NULL, &hold), COVEY_OK);
    assert_non_null(strstr(covey_error(), "handle \"x\" has no value"));
    assert_fails(try_stop(), COVEY_ERROR_DEVICE, "broken");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(only_dependants_of_a_failed_task_are_skipped),
        CASE(the_first_failure_is_first_in_submission_order),
        CASE(a_failed_value_stays_failed_until_it_is_written),
        CASE(close_reports_a_failure),
        CASE(a_broken_device_fails_the_wait_and_spares_the_cpus),
        CASE(a_value_stranded_on_a_broken_device_cannot_be_acquired),
        CASE(the_user_may_rewrite_a_failed_buffer_after_a_default_wait),
    };
    return RUN_TESTS(tests);
}
