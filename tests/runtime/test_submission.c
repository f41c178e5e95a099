/* Who may submit, the window, and progress while the program is elsewhere. */
#include "runtime/harness.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 4, TASKS = 2000 };

static void *submit_increments(void *counter)
{
    covey_handle *own = HANDLE(.rows = 1);
    for (int i = 0; i < TASKS; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(counter)));
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(own)));
    }
    assert_int_equal(value_of(own), TASKS);
    assert_ok(covey_handle_destroy(own));
    return NULL;
}

TEST(threads_submit_at_once)
{
    const char *settings[] = {"", "node.window=8", "node.window=1 cpu.workers=1"};
    for (size_t round = 0; round < COUNT(settings); round++) {
        start(settings[round]);
        covey_handle *counter = HANDLE(.rows = 1);
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(counter)));
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, submit_increments, counter), 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        assert_int_equal(value_of(counter), 1 + THREADS * TASKS);
    }
}

static int branch(const covey_call *call)
{
    int64_t depth = *(const int64_t *)call->args;
    for (int i = 0; depth > 0 && i < 2; i++)
        SUBMIT(branch, NUMBER(depth - 1));
    return 0;
}

TEST(a_wait_covers_tasks_that_kernels_submit_past_the_window)
{
    start("node.window=4");
    SUBMIT(branch, NUMBER(9));
    WAIT();
    assert_int_equal(stats().tasks, 1023);
}

static _Thread_local int tasks_on_this_thread;

static int count_here(const covey_call *call)
{
    tasks_on_this_thread++;
    if (*(const int64_t *)call->args == INT64_MAX)
        nap(1);
    return increment(call);
}

static double work_of_number(const covey_call *call)
{
    return (double)*(const int64_t *)call->args;
}

/* Of 20 tasks of this much work, how many the submitter runs while `backlog` others are pending. A
 * model that has seen 10^15 operations take a moment expects one to be tiny on any machine. */
static int count_run_at_submission(const char *settings, int backlog, int64_t work)
{
    start(settings);
    covey_kernel *kernel;
    assert_ok(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "here", .cpu = count_here, .work = work_of_number),
        &kernel));
    covey_handle *x = HANDLE(.rows = 1);
    for (int i = 0; i < 10; i++)
        assert_ok(covey_submit(
            runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)), NUMBER((int64_t)1e15))));
    WAIT();
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_UPDATE);
    for (int i = 0; i < backlog; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    covey_handle *results[20];
    tasks_on_this_thread = 0;
    for (size_t i = 0; i < COUNT(results); i++) {
        results[i] = HANDLE(.rows = 1);
        assert_ok(covey_submit(
            runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(results[i])), NUMBER(work))));
    }
    int count = tasks_on_this_thread;
    assert_ok(covey_release(hold));
    for (size_t i = 0; i < COUNT(results); i++)
        assert_int_equal(value_of(results[i]), 1);
    assert_int_equal(value_of(x), 10 + backlog);
    return count;
}

TEST(a_submitter_that_is_far_ahead_runs_tiny_tasks_if_the_policy_lets_it)
{
    const char *policy;
    start("");
    assert_ok(covey_setting(runtime, "node.policy", &policy));
    bool is_steal = strcmp(policy, "steal") == 0;
    assert_int_equal(count_run_at_submission("", 200, 1) > 0, is_steal);
    assert_int_equal(count_run_at_submission("", 10, 1), 0);
    assert_int_equal(count_run_at_submission("", 200, INT64_MAX), 0);
}

TEST(pending_tasks_never_exceed_the_window)
{
    for (int window = 1; window <= 64; window *= 4) {
        char settings[64];
        snprintf(settings, sizeof settings, "cpu.workers=1 node.window=%d", window);
        start(settings);
        covey_handle *x = HANDLE(.rows = 1);
        for (int submitted = 1; submitted <= TASKS; submitted++) {
            SUBMIT(note, COVEY_USES(COVEY_UPDATE(x)));
            assert_in_range(submitted - seen.note_count, 0, window);
        }
    }
}

TEST(the_window_grows_only_during_a_hold)
{
    start("cpu.workers=1 node.window=4");
    covey_handle *x = HANDLE(.rows = 1);
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_READ);
    for (int i = 0; i < 100; i++)
        SUBMIT(note, COVEY_USES(COVEY_UPDATE(x)));
    assert_int_equal(seen.note_count, 0);
    assert_ok(covey_release(hold));
    SUBMIT(note, COVEY_USES(COVEY_UPDATE(x)));
    assert_in_range(seen.note_count, 101 - 4, 101);
}

enum { TEMPORARY_ROWS = 1 << 10 }; /* 8 KiB. */

/* The most temporaries that were alive at once, in a chain of 100 that are each used once. */
static int count_temporaries(const char *settings, bool are_arrays)
{
    start(settings);
    covey_handle *x = HANDLE(.rows = 1);
    int most = 0;
    for (int made = 1; made <= 100; made++) {
        covey_array *array = NULL;
        if (are_arrays)
            assert_ok(covey_array_create(
                runtime, &COVEY_ARRAY(.rows = TEMPORARY_ROWS, .element_size = sizeof(int64_t)),
                &array));
        covey_handle *handle = array ? covey_tile(array, 0, 0) : HANDLE(.rows = TEMPORARY_ROWS);
        most = made - seen.note_count > most ? made - seen.note_count : most;
        SUBMIT(note, COVEY_USES(COVEY_READ(handle), COVEY_UPDATE(x)));
        assert_ok(array ? covey_array_destroy(array) : covey_handle_destroy(handle));
    }
    WAIT();
    assert_int_equal(seen.note_count, 100);
    return most;
}

TEST(temporaries_never_exceed_the_windows_memory)
{
    for (int are_arrays = 0; are_arrays < 2; are_arrays++) {
        assert_in_range(count_temporaries("cpu.workers=1 node.window_memory=80KiB", are_arrays), 1,
                        10 + 1);
        assert_in_range(count_temporaries("cpu.workers=1 node.window_memory=0", are_arrays), 1,
                        2 + 1);
    }
}

TEST(temporaries_may_pile_up_behind_a_hold)
{
    start("cpu.workers=1 node.window_memory=0");
    covey_handle *x = HANDLE(.rows = 1);
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_READ);
    for (int i = 0; i < 20; i++) {
        covey_handle *handle = HANDLE(.rows = TEMPORARY_ROWS);
        SUBMIT(note, COVEY_USES(COVEY_READ(handle), COVEY_UPDATE(x)));
        assert_ok(covey_handle_destroy(handle));
    }
    assert_int_equal(seen.note_count, 0);
    assert_ok(covey_release(hold));
    HANDLE(.rows = 1);
    assert_in_range(seen.note_count, 20 - 2, 20);
}

TEST(a_lone_worker_runs_tasks_while_the_program_is_away)
{
    start("cpu.workers=1");
    for (int round = 1; round <= 3; round++) {
        SUBMIT(note, NUMBER(round));
        AWAIT(seen.note_count == round);
        /* Long enough for the runtime's timer to park. */
        nap(round == 2 ? 200 : 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(threads_submit_at_once),
        CASE(a_wait_covers_tasks_that_kernels_submit_past_the_window),
        CASE(a_submitter_that_is_far_ahead_runs_tiny_tasks_if_the_policy_lets_it),
        CASE(pending_tasks_never_exceed_the_window),
        CASE(the_window_grows_only_during_a_hold),
        CASE(temporaries_never_exceed_the_windows_memory),
        CASE(temporaries_may_pile_up_behind_a_hold),
        CASE(a_lone_worker_runs_tasks_while_the_program_is_away),
    };
    return RUN_TESTS(tests);
}
