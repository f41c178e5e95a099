/* A wait that could never end gets an error that names the cause. A slow one gets none. */
#include "models/sandbox.h"
#include "runtime/stalls.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static int dawdle(const covey_call *call)
{
    nap(300);
    return increment(call);
}

static void *hold_for_a_while(void *handle)
{
    covey_hold *hold = ACQUIRE(handle, .mode = COVEY_MODE_UPDATE);
    seen.gate_is_open = true;
    nap(300);
    assert_ok(covey_release(hold));
    return NULL;
}

TEST(slow_kernels_absent_ranks_and_other_threads_raise_no_alarm)
{
    start_with_gpus(1, EAGER);
    covey_handle *x = named("x", 0, 0, 1000);
    for (covey_kind kind = COVEY_KIND_CPU; kind <= COVEY_KIND_GPU; kind++)
        SUBMIT(dawdle, COVEY_USES(COVEY_UPDATE(x)), .kind = kind);
    assert_int_equal(value_on(1, x), 2);
    if (rank == 0)
        nap(300);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    assert_int_equal(value_on(1, x), 3);

    covey_handle *own = rank == 0 ? HANDLE(.rows = 1) : covey_placeholder(runtime, 0);
    pthread_t thread = pthread_self();
    if (rank == 0) {
        assert_int_equal(pthread_create(&thread, NULL, hold_for_a_while, own), 0);
        AWAIT(seen.gate_is_open);
    }
    SUBMIT(increment, COVEY_USES(COVEY_READ(own), COVEY_UPDATE(x)));
    assert_int_equal(value_on(1, x), 4);
    if (rank == 0)
        pthread_join(thread, NULL);
}

/* Rank 1's tasks pile up behind a hold that rank 0 releases only after a later one of them. */
TEST(a_limit_that_stalls_a_correct_program_is_lifted)
{
    const char *limits[] = {EAGER "node.window=8", EAGER "cluster.lookahead=0",
                            EAGER "node.window_memory=0"};
    for (size_t i = 0; i < COUNT(limits); i++) {
        start(limits[i]);
        covey_handle *x = named("x", 0, 0, 1000);
        covey_handle *y = named("y", 1, 0, 1000);
        covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_UPDATE);
        for (int task = 0; task < 20; task++) {
            covey_handle *own = rank == 1 ? HANDLE(.rows = 100) : covey_placeholder(runtime, 1);
            SUBMIT(note, COVEY_USES(COVEY_READ(x), COVEY_READ(own)), AT(1));
            assert_ok(covey_handle_destroy(rank == 1 ? own : NULL));
        }
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(y)), AT(1));
        if (rank == 0)
            assert_int_equal(value_of(y), 1);
        assert_ok(covey_release(hold));
        WAIT();
        assert_int_equal(seen.note_count, rank == 1 ? 20 : 0);
    }
}

static void *wait_behind_own_hold(void *unused)
{
    covey_handle *handle = HANDLE(.name = "own", .rows = 1);
    covey_hold *hold = ACQUIRE(handle, .mode = COVEY_MODE_UPDATE);
    covey_hold *second;
    assert_fails(covey_acquire(handle, NULL, &second), COVEY_ERROR_STATE,
                 "this thread holds handle \"own\"");
    assert_ok(covey_release(hold));
    return unused;
}

TEST(a_wait_behind_the_threads_own_hold_fails)
{
    start(EAGER);
    wait_behind_own_hold(NULL);
    on_thread(wait_behind_own_hold, NULL);
    WAIT();
}

static covey_hold *abandoned;

static void *hold_and_end(void *handle)
{
    abandoned = ACQUIRE(handle, .mode = COVEY_MODE_UPDATE);
    return NULL;
}

static void *release_once_warned(void *unused)
{
    AWAIT(lseek(STDERR_FILENO, 0, SEEK_END) > 0);
    assert_ok(covey_release(abandoned));
    return unused;
}

TEST(a_hold_whose_thread_has_ended_is_named_and_can_still_be_released)
{
    start(EAGER);
    covey_handle *handle = HANDLE(.name = "left", .rows = 1);
    on_thread(hold_and_end, handle);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(handle)));
    sandbox_create();
    warnings_begin();
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, release_once_warned, NULL), 0);
    WAIT();
    pthread_join(thread, NULL);
    assert_non_null(
        strstr(warnings_end(), "a thread that has ended has left handle \"left\" held"));
    sandbox_remove();
    assert_int_equal(value_of(handle), 1);
}

TEST(a_hold_or_a_queue_that_blocks_by_way_of_another_rank_is_named)
{
    for (int is_queue = 0; is_queue < 2; is_queue++) {
        start(EAGER);
        covey_handle *x = named("x", 0, 0, 1);
        covey_handle *y = named("y", 1, 0, 1);
        covey_queue *queue;
        assert_ok(covey_queue_create(runtime, &COVEY_QUEUE(.name = "q"), &queue));
        if (is_queue)
            assert_ok(covey_queue_suspend(queue));
        covey_hold *hold = is_queue ? NULL : ACQUIRE(x, .mode = COVEY_MODE_UPDATE);
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .queue = queue);
        SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(y)), AT(1));
        covey_hold *second;
        if (rank == 0)
            assert_fails(covey_acquire(y, NULL, &second), COVEY_ERROR_STATE,
                         is_queue ? "on rank 0 the waiting thread has left queue \"q\" suspended"
                                  : "on rank 0 the waiting thread holds handle \"x\"");
        assert_ok(covey_release(hold));
        assert_ok(covey_queue_resume(queue));
        assert_int_equal(value_on(0, y), 1);
    }
}

TEST(a_call_or_a_signal_prints_what_tasks_wait_for)
{
    start("");
    covey_handle *x = named("x", 0, 0, 1);
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_UPDATE);
    SUBMIT(note, COVEY_USES(COVEY_READ(x)), AT(1));
    assert_ok(covey_progress(runtime));
    sandbox_create();
    for (int is_signal = 0; is_signal < 2 && rank < 2; is_signal++) {
        const char *text = "";
        for (int tries = 0;
             !strstr(text, rank ? "waits for rank 0 to send it" : "holds handle \"x\""); tries++) {
            assert_true(tries < 1000);
            warnings_begin();
            assert_true(is_signal ? raise(SIGUSR2) == 0 : covey_dump(runtime) == COVEY_OK);
            linger();
            text = warnings_end();
        }
        assert_non_null(strstr(text, rank ? "a task of kernel \"note\", waits to read it"
                                          : "is being written"));
    }
    sandbox_remove();
    MPI_Barrier(MPI_COMM_WORLD);
    assert_ok(covey_release(hold));
    stop(NULL);
    assert_true(signal(SIGUSR2, SIG_DFL) == SIG_DFL);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest stall_cases[] = {
        CASE(slow_kernels_absent_ranks_and_other_threads_raise_no_alarm),
        CASE(a_limit_that_stalls_a_correct_program_is_lifted),
        CASE(a_wait_behind_the_threads_own_hold_fails),
        CASE(a_hold_whose_thread_has_ended_is_named_and_can_still_be_released),
        CASE(a_hold_or_a_queue_that_blocks_by_way_of_another_rank_is_named),
        CASE(a_call_or_a_signal_prints_what_tasks_wait_for)};
    struct CMUnitTest tests[DISAGREEMENT_CASES + COUNT(stall_cases)];
    memcpy(tests, disagreement_cases, sizeof disagreement_cases);
    memcpy(tests + DISAGREEMENT_CASES, stall_cases, sizeof stall_cases);
    return RUN_TESTS(tests);
}
