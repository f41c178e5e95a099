/* Queues of CPU tasks that the program suspends, and the waits that must not hang on them. */
#include "sharing/support.h"

#include <math.h>
#include <pthread.h>

enum { TASKS = 50, BLOCKS = 100 };

static covey_queue *queue;

static void submit_increments(covey_handle *handle, int count)
{
    for (int i = 0; i < count; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(handle)), .queue = queue);
}

static void *suspend(void *unused)
{
    assert_ok(covey_queue_suspend(queue));
    return unused;
}

static void a_suspended_queue_runs_nothing_and_holds_up_nothing_else(void **state)
{
    (void)state;
    start("node.window=8");
    covey_handle *own = HANDLE(.rows = 1);
    covey_handle *other = HANDLE(.rows = 1);
    queue = QUEUE(.name = "q");
    on_thread(suspend, NULL);
    submit_increments(own, TASKS);
    for (int i = 0; i < TASKS; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(other)));
    assert_int_equal(value_of(other), TASKS);
    linger();
    assert_int_equal(queue_info(queue).pending, TASKS);
    assert_int_equal(stats().tasks, TASKS);
    assert_ok(covey_queue_resume(queue));
    assert_ok(covey_queue_wait(queue));
    assert_int_equal(queue_info(queue).pending, 0);
    assert_int_equal(value_of(own), TASKS);
}

static int note_and_stall(const covey_call *call)
{
    note(call);
    return stall(call);
}

static void tasks_that_a_policy_has_do_not_start_either(void **state)
{
    (void)state;
    start("");
    queue = QUEUE(.in_flight = 5);
    for (int i = 0; i < TASKS; i++)
        SUBMIT(note_and_stall, NUMBER(i), .queue = queue);
    AWAIT(seen.note_count == 2);
    assert_int_equal(queue_info(queue).in_flight, 5);
    assert_ok(covey_queue_suspend(queue));
    seen.gate_is_open = true;
    AWAIT(queue_info(queue).in_flight == 0);
    assert_int_equal(seen.note_count, 2);
    assert_ok(covey_queue_destroy(queue));
    assert_int_equal(seen.note_count, TASKS);
}

static void held_tasks_go_by_priority_and_then_age(void **state)
{
    (void)state;
    start("");
    queue = QUEUE(.in_flight = 1);
    assert_ok(covey_queue_suspend(queue));
    for (int i = 0; i < 300; i++)
        SUBMIT(note, NUMBER(1000 * (i * 7 % 11) + i), .priority = -(i * 7 % 11), .queue = queue);
    assert_ok(covey_queue_destroy(queue));
    for (int i = 1; i < 300; i++)
        assert_true(seen.notes[i - 1] < seen.notes[i]);
}

static void count_call(void *count, covey_status status)
{
    linger();
    *(atomic_int *)count += status == COVEY_OK;
}

static void a_wait_covers_callbacks_and_no_other_queue(void **state)
{
    (void)state;
    start("cpu.workers=3");
    atomic_int calls = 0;
    queue = QUEUE();
    covey_queue *other = QUEUE();
    SUBMIT(note_and_stall, .queue = other);
    AWAIT(seen.note_count == 1);
    SUBMIT(note, .queue = queue, .callback = count_call, .callback_user = &calls);
    assert_ok(covey_queue_wait(queue));
    assert_int_equal(calls, 1);
    assert_int_equal(queue_info(other).pending, 1);
    seen.gate_is_open = true;
}

static void a_wait_takes_up_no_task_that_could_delay_it(void **state)
{
    (void)state;
    start("");
    queue = QUEUE(.context = CONTEXT(.name = "urgent", COVEY_CPUS(1)));
    SUBMIT(note_and_stall, .context = CONTEXT(.name = "seat", COVEY_CPUS(0)));
    covey_event *event;
    atomic_int calls = 0;
    SUBMIT(note, .queue = queue, .event = &event, .callback = count_call, .callback_user = &calls);
    assert_ok(covey_event_wait(event));
    assert_ok(covey_queue_wait(queue));
    seen.gate_is_open = true;
}

static void tasks_for_busy_workers_hold_up_no_others(void **state)
{
    (void)state;
    start_with_gpus(1, "");
    queue = QUEUE();
    covey_context *busy = CONTEXT(.name = "busy", COVEY_CPUS(1));
    for (int i = 0; i < TASKS; i++)
        SUBMIT(stall, .queue = queue, .context = busy);
    SUBMIT(note, .queue = queue, ON_GPU);
    SUBMIT(note, .queue = queue, .context = CONTEXT(.name = "free", COVEY_CPUS(0)));
    AWAIT(seen.note_count == 2);
    seen.gate_is_open = true;
}

static int renew(const covey_call *call)
{
    (void)call;
    return seen.gate_is_open ? 0 : (int)TRY(renew, ON_CPU);
}

static void endless_other_work_does_not_keep_a_hopeless_wait_going(void **state)
{
    (void)state;
    start("node.patience=0s");
    queue = QUEUE();
    suspend(NULL);
    submit_increments(HANDLE(.rows = 1), 1);
    SUBMIT(renew, ON_CPU);
    assert_fails(covey_queue_wait(queue), COVEY_ERROR_STATE, "is suspended");
    seen.gate_is_open = true;
}

static void a_failure_is_reported_by_its_queue_and_by_the_wait(void **state)
{
    (void)state;
    start("");
    queue = QUEUE(.name = "q");
    covey_queue *other = QUEUE();
    SUBMIT(refuse, NUMBER(4), .queue = queue);
    SUBMIT(refuse, NUMBER(5), .queue = other);
    assert_fails(covey_queue_wait(other), COVEY_ERROR_TASK, "returned 5");
    assert_fails(covey_queue_wait(queue), COVEY_ERROR_TASK, "returned 4");
    assert_ok(covey_queue_wait(queue));
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "returned 4");
}

static void each_queue_has_its_own_window(void **state)
{
    (void)state;
    start("node.window=8 cpu.workers=1");
    covey_handle *handle = HANDLE(.rows = 1);
    queue = QUEUE();
    for (int i = 0; i < TASKS; i++) {
        submit_increments(handle, 1);
        assert_in_range(queue_info(queue).pending, 0, 8);
    }
    assert_int_equal(value_of(handle), TASKS);
}

/* It suspends its own queue in every tenth block. */
static int count_blocks(const covey_call *call)
{
    for (size_t block = call->resume_at; block < BLOCKS; block++) {
        if (covey_call_should_stop(call, block))
            return 0;
        ++*element(&call->data[0], block);
        if (block % 10 == 5)
            covey_queue_suspend(queue);
    }
    return 0;
}

static void level_3_interrupts_a_cpu_kernel_and_lower_levels_do_not(void **state)
{
    (void)state;
    for (covey_level level = COVEY_LEVEL_BLOCK; level <= COVEY_LEVEL_INTERRUPT; level++) {
        start("");
        covey_handle *handle = HANDLE(.rows = BLOCKS);
        queue = QUEUE(.level = level);
        SUBMIT(count_blocks, COVEY_USES(COVEY_UPDATE(handle)), .queue = queue);
        for (uint64_t i = 1; level == COVEY_LEVEL_INTERRUPT && i <= BLOCKS / 10; i++) {
            AWAIT(queue_info(queue).interruptions == i);
            assert_ok(covey_queue_resume(queue));
        }
        assert_int_equal(value_of(handle), 1);
        assert_int_equal(stats().tasks, 1);
    }
}

static void waits_that_nobody_else_could_end_fail(void **state)
{
    (void)state;
    for (int is_by_other = 0; is_by_other < 2; is_by_other++) {
        start("node.patience=0s");
        covey_handle *first = HANDLE(.rows = 1);
        covey_handle *second = HANDLE(.rows = 1);
        covey_queue *behind = QUEUE(.name = "behind");
        queue = QUEUE(.name = "stuck");
        /* The other thread has ended by the time of the wait. */
        if (is_by_other)
            on_thread(suspend, NULL);
        else
            suspend(NULL);
        covey_event *event;
        covey_hold *hold;
        submit_increments(first, 1);
        SUBMIT(fold, COVEY_USES(COVEY_READ(first), COVEY_UPDATE(second)), .event = &event);
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(second)), .queue = behind);
        const char *cause = "queue \"stuck\" is suspended on rank 0";
        assert_fails(covey_queue_wait(queue), COVEY_ERROR_STATE, cause);
        assert_fails(covey_queue_wait(behind), COVEY_ERROR_STATE, cause);
        assert_fails(covey_queue_destroy(behind), COVEY_ERROR_STATE, cause);
        assert_fails(covey_event_wait(event), COVEY_ERROR_STATE, cause);
        assert_fails(covey_acquire(second, NULL, &hold), COVEY_ERROR_STATE, cause);
        assert_int_equal(stats().tasks, 0);
        assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_STATE, cause);
        assert_int_equal(value_of(second), 2);
    }
}

static void *suspend_for_a_while(void *unused)
{
    suspend(NULL);
    AWAIT(seen.gate_is_open);
    linger();
    assert_ok(covey_queue_resume(queue));
    return unused;
}

static void a_wait_trusts_the_thread_that_suspended(void **state)
{
    (void)state;
    start("node.patience=0s");
    covey_handle *handle = HANDLE(.rows = 1);
    queue = QUEUE();
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, suspend_for_a_while, NULL), 0);
    AWAIT(queue_info(queue).is_suspended);
    submit_increments(handle, 1);
    seen.gate_is_open = true;
    WAIT();
    pthread_join(thread, NULL);
}

static void *resume_later(void *unused)
{
    linger();
    assert_ok(covey_queue_resume(queue));
    return unused;
}

static int resume_slowly(const covey_call *call)
{
    note(call);
    resume_later(NULL);
    return 0;
}

static void another_thread_or_a_task_may_resume_it_meanwhile(void **state)
{
    (void)state;
    for (int is_task = 0; is_task < 2; is_task++) {
        start(is_task ? "node.patience=0s" : "node.patience=100s");
        queue = QUEUE();
        suspend(NULL);
        submit_increments(HANDLE(.rows = 1), 1);
        pthread_t thread;
        if (is_task) {
            SUBMIT(resume_slowly, NUMBER(0));
            AWAIT(seen.note_count == 1);
        } else {
            assert_int_equal(pthread_create(&thread, NULL, resume_later, NULL), 0);
        }
        assert_ok(covey_queue_wait(queue));
        if (!is_task)
            pthread_join(thread, NULL);
    }
}

static void closing_runs_what_is_suspended(void **state)
{
    (void)state;
    static int64_t values[BLOCKS];
    start("node.patience=100s");
    covey_handle *handle = HANDLE(.rows = BLOCKS, .ptr = values);
    queue = QUEUE(.level = COVEY_LEVEL_INTERRUPT);
    suspend(NULL);
    SUBMIT(count_blocks, COVEY_USES(COVEY_UPDATE(handle)), .queue = queue);
    submit_increments(handle, TASKS);
    stop(NULL);
    assert_int_equal(values[BLOCKS - 1], TASKS + 1);
}

static int wait_in_kernel(const covey_call *call)
{
    (void)call;
    assert_fails(covey_queue_wait(queue), COVEY_ERROR_STATE, "a kernel cannot wait");
    assert_fails(covey_queue_destroy(queue), COVEY_ERROR_STATE, "a kernel cannot wait");
    return 0;
}

#define TRY_QUEUE(...) covey_queue_create(runtime, &COVEY_QUEUE(__VA_ARGS__), &queue)

static void misuse_is_refused(void **state)
{
    (void)state;
    start("node.patience=0s");
    assert_int_equal(covey_queue_max_level(runtime), 3);
    assert_refused(TRY_QUEUE(.level = (covey_level)4), "there is no level 4");
    assert_refused(TRY_QUEUE(.share = -1), "share is -1");
    assert_refused(TRY_QUEUE(.deadline = NAN), "deadline");
    assert_refused(TRY_QUEUE(.in_flight = -1), "in_flight");
    assert_refused(TRY_QUEUE(.stream = &queue), "the rank has no GPU");
    assert_refused(TRY_QUEUE(.stream = &queue, .context = CONTEXT(.name = "c")), "no `context`");
    assert_refused(covey_queue_set_scheduler(runtime, (covey_queue_scheduler)9),
                   "not a covey_queue_scheduler");
    assert_refused(covey_queue_suspend(NULL), "NULL");
    for (int i = 0; i < COVEY_MAX_QUEUES; i++)
        assert_ok(TRY_QUEUE());
    assert_fails(TRY_QUEUE(), COVEY_ERROR_STATE, "at most 28 queues");
    assert_refused(covey_queue_launch(queue, note, NULL, 0), "has no `stream`");
    SUBMIT(wait_in_kernel, .queue = queue);
    covey_handle *handle = HANDLE(.rows = 1);
    covey_hold *hold = ACQUIRE(handle, .mode = COVEY_MODE_READ);
    assert_ok(covey_queue_wait(queue));
    submit_increments(handle, 1);
    assert_fails(covey_queue_wait(queue), COVEY_ERROR_STATE, "this thread holds");
    assert_ok(covey_release(hold));
    assert_ok(covey_queue_destroy(queue));
    assert_refused(covey_queue_resume(queue), "destroyed");
    assert_refused(TRY(note, .queue = queue), "destroyed");
    assert_ok(TRY_QUEUE());
}

static void a_level_that_the_gpu_lacks_is_refused(void **state)
{
    (void)state;
    test_devices_set((struct test_devices){.count = 1, .bytes = 1 << 20});
    test_devices_remove_gates();
    assert_ok(try_open(MPI_COMM_WORLD, "", &runtime));
    assert_int_equal(covey_queue_max_level(runtime), 1);
    assert_fails(TRY_QUEUE(.level = COVEY_LEVEL_DEACTIVATE), COVEY_ERROR_DEVICE, "only level 1");
    assert_ok(TRY_QUEUE());
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_suspended_queue_runs_nothing_and_holds_up_nothing_else),
        CASE(tasks_that_a_policy_has_do_not_start_either),
        CASE(held_tasks_go_by_priority_and_then_age),
        CASE(a_wait_covers_callbacks_and_no_other_queue),
        CASE(a_wait_takes_up_no_task_that_could_delay_it),
        CASE(tasks_for_busy_workers_hold_up_no_others),
        CASE(endless_other_work_does_not_keep_a_hopeless_wait_going),
        CASE(a_failure_is_reported_by_its_queue_and_by_the_wait),
        CASE(each_queue_has_its_own_window),
        CASE(level_3_interrupts_a_cpu_kernel_and_lower_levels_do_not),
        CASE(waits_that_nobody_else_could_end_fail),
        CASE(a_wait_trusts_the_thread_that_suspended),
        CASE(another_thread_or_a_task_may_resume_it_meanwhile),
        CASE(closing_runs_what_is_suspended),
        CASE(misuse_is_refused),
        CASE(a_level_that_the_gpu_lacks_is_refused)};
    return RUN_TESTS(tests);
}
