/* Explicit dependencies and completion callbacks on one rank. */
#include "runtime/harness.h"

TEST(a_task_waits_for_the_events_that_it_names_and_no_others)
{
    start("cpu.workers=3");
    covey_event *stalled;
    covey_event *free_to_run;
    SUBMIT(stall, .event = &stalled);
    SUBMIT(note, NUMBER(1), .event = &free_to_run);
    SUBMIT(note, NUMBER(3), COVEY_AFTER(free_to_run, NULL, stalled));
    SUBMIT(note, NUMBER(2), COVEY_AFTER(free_to_run));
    assert_ok(covey_event_destroy(stalled));
    AWAIT(seen.note_count == 2);
    linger();
    assert_int_equal(seen.note_count, 2);
    seen.gate_is_open = true;
    WAIT();
    assert_memory_equal(seen.notes, ((int64_t[]){1, 2, 3}), 3 * sizeof(int64_t));
}

static int count_data(const covey_call *call)
{
    return call->data_count != 1;
}

static void note_status(void *context, covey_status status)
{
    (void)context;
    seen.notes[seen.note_count++] = status;
}

TEST(a_kernel_does_not_see_events_among_its_data)
{
    start("");
    covey_event *first;
    covey_event *second;
    SUBMIT(note, .event = &first);
    SUBMIT(count_data, COVEY_USES(COVEY_READ(HANDLE(.rows = 1))), COVEY_AFTER(first),
           .event = &second, .callback = note_status);
    assert_ok(covey_event_wait(second));
}

TEST(events_and_callbacks_wait_for_the_gpu_and_not_just_the_launch)
{
    start_with_gpus(1, "");
    test_devices_pause(true);
    covey_event *event;
    SUBMIT(note, NUMBER(7), ON_GPU, .event = &event, .callback = note_status);
    SUBMIT(note, NUMBER(8), ON_CPU, COVEY_AFTER(event));
    AWAIT(seen.launches == 1);
    linger();
    assert_int_equal(seen.note_count, 0);
    test_devices_pause(false);
    assert_ok(covey_event_wait(event));
    assert_int_equal(seen.notes[0], 7);
    WAIT();
    assert_int_equal(seen.note_count, 3);
}

TEST(a_failure_reaches_events_callbacks_and_what_comes_after)
{
    start("");
    covey_event *event;
    SUBMIT(refuse, NUMBER(5), .event = &event, .callback = note_status);
    SUBMIT(note, NUMBER(100), COVEY_AFTER(event), .callback = note_status);
    assert_fails(covey_event_wait(event), COVEY_ERROR_TASK, "");
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "it returned 5");
    assert_int_equal(seen.note_count, 2);
    assert_int_equal(seen.notes[0], COVEY_ERROR_TASK);
    assert_int_equal(seen.notes[1], COVEY_ERROR_TASK);
}

static void submit_another(void *context, covey_status status)
{
    if (!status && ++seen.note_count < 100)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(context)), .callback = submit_another,
               .callback_user = context);
}

TEST(a_wait_covers_the_tasks_that_callbacks_submit)
{
    start("");
    int64_t count = 0;
    submit_another(HANDLE(.rows = 1, .ptr = &count), COVEY_OK);
    WAIT();
    assert_int_equal(count, 99);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_task_waits_for_the_events_that_it_names_and_no_others),
        CASE(a_kernel_does_not_see_events_among_its_data),
        CASE(events_and_callbacks_wait_for_the_gpu_and_not_just_the_launch),
        CASE(a_failure_reaches_events_callbacks_and_what_comes_after),
        CASE(a_wait_covers_the_tasks_that_callbacks_submit),
    };
    return RUN_TESTS(tests);
}
