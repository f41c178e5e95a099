/* Holds on one rank. */
#include "runtime/harness.h"

#include <pthread.h>

TEST(a_hold_takes_its_place_among_the_tasks)
{
    start("");
    covey_handle *x = HANDLE(.rows = 1);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(4));
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_UPDATE);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    linger();
    *held(hold) *= 10;
    assert_ok(covey_release(hold));
    assert_int_equal(value_of(x), 41);
}

TEST(a_reading_hold_waits_for_no_reader_and_no_other_handle)
{
    static int64_t buffer = 3;
    start("");
    covey_handle *x = HANDLE(.rows = 1, .ptr = &buffer);
    SUBMIT(stall, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(HANDLE(.rows = 1))));
    covey_hold *hold;
    assert_ok(covey_acquire(x, NULL, &hold));
    assert_ptr_equal(held(hold), &buffer);
    assert_int_equal(value_of(x), 3);
    seen.gate_is_open = true;
}

static bool is_ready(covey_hold *hold)
{
    bool ready = false;
    assert_ok(covey_hold_test(hold, &ready));
    return ready;
}

static covey_hold *start_behind_gate(covey_handle *handle, covey_mode mode)
{
    covey_hold *hold = NULL;
    seen.gate_is_open = false;
    SUBMIT(stall, COVEY_USES(COVEY_UPDATE(handle)));
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(handle)));
    assert_ok(covey_acquire_start(handle, &COVEY_ACCESS(.mode = mode), &hold));
    assert_false(is_ready(hold));
    assert_null(covey_hold_data(hold));
    return hold;
}

TEST(a_started_hold_can_be_polled_or_waited_for)
{
    start("cpu.workers=1");
    covey_handle *x = HANDLE(.rows = 1);
    for (int round = 1; round <= 2; round++) {
        covey_hold *hold = start_behind_gate(x, COVEY_MODE_READ);
        seen.gate_is_open = true;
        if (round == 1)
            assert_ok(covey_hold_wait(hold));
        else
            AWAIT(is_ready(hold));
        assert_int_equal(*held(hold), round);
        assert_ok(covey_release(hold));
    }
}

TEST(a_hold_given_up_lets_later_tasks_run)
{
    start("");
    covey_handle *x = HANDLE(.rows = 1);
    covey_hold *hold = start_behind_gate(x, COVEY_MODE_UPDATE);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    assert_ok(covey_release(hold));
    seen.gate_is_open = true;
    WAIT();
    assert_int_equal(value_of(x), 2);
}

static void *release(void *hold)
{
    assert_ok(covey_release(hold));
    return NULL;
}

TEST(a_wait_refuses_to_start_until_its_threads_hold_is_released)
{
    start("cpu.workers=1");
    covey_handle *x = HANDLE(.name = "x", .rows = 1);
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_READ);
    SUBMIT(note, COVEY_USES(COVEY_UPDATE(x)));
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_STATE, "holds handle \"x\"");
    on_thread(release, hold);
    AWAIT(seen.note_count == 1);
    WAIT();
}

static void *hold_for_a_while(void *handle)
{
    covey_hold *hold = ACQUIRE(handle, .mode = COVEY_MODE_WRITE);
    seen.gate_is_open = true;
    linger();
    *held(hold) = 5;
    return release(hold);
}

TEST(a_wait_outlasts_another_threads_hold)
{
    int64_t buffer = 0;
    start("cpu.workers=1");
    pthread_t thread;
    covey_handle *x = HANDLE(.rows = 1, .ptr = &buffer);
    assert_int_equal(pthread_create(&thread, NULL, hold_for_a_while, x), 0);
    AWAIT(seen.gate_is_open);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    WAIT();
    assert_int_equal(buffer, 6);
    pthread_join(thread, NULL);
}

TEST(close_releases_holds_and_runs_what_they_held_up)
{
    int64_t buffer = 0;
    start("");
    covey_handle *x = HANDLE(.rows = 1, .ptr = &buffer);
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_WRITE);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    assert_ok(covey_handle_destroy(x));
    *held(hold) = 8;
    assert_ok(try_stop());
    assert_int_equal(buffer, 9);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_hold_takes_its_place_among_the_tasks),
        CASE(a_reading_hold_waits_for_no_reader_and_no_other_handle),
        CASE(a_started_hold_can_be_polled_or_waited_for),
        CASE(a_hold_given_up_lets_later_tasks_run),
        CASE(a_wait_refuses_to_start_until_its_threads_hold_is_released),
        CASE(a_wait_outlasts_another_threads_hold),
        CASE(close_releases_holds_and_runs_what_they_held_up),
    };
    return RUN_TESTS(tests);
}
