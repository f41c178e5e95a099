/* Tasks that run on other ranks than their homes. */
#include "cluster/migration/state.h"
#include "runtime.h"

#include "runtime/harness.h"

#include <pthread.h>
#include <string.h>

enum { HANDLES = 24, ROWS = 2048, BYTES = ROWS * sizeof(int64_t), MOST_ROUNDS = 200 };

static covey_handle *handles[HANDLES]; /* Private, on rank 0. */
static atomic_bool only_follows;
static _Atomic double best_speedup; /* That a candidate was expected to have there. */

static void choose_all(const covey_deal *deal)
{
    for (size_t i = 0; i < deal->candidate_count; i++) {
        covey_candidate *task = &deal->candidates[i];
        task->moves = task->follows || !only_follows;
        if (task->seconds_here > best_speedup * task->seconds_there)
            best_speedup = task->seconds_here / task->seconds_there;
    }
}

static const covey_balancer choosy = {
    .size = sizeof choosy, .name = "greedy", .ask = ask_rank0, .choose = choose_all};

/* It dawdles at home, which gives the other ranks time to ask. */
static int work(const covey_call *call)
{
    nap(rank == 0 ? 2 : 0);
    note(&(covey_call){0});
    return increment(call);
}

static int fail_away(const covey_call *call)
{
    return work(call) + (rank == 0 ? 0 : 7);
}

static int check_arguments(const covey_call *call)
{
    const unsigned char *bytes = call->args;
    for (size_t i = 0; i < call->args_size; i++)
        if (bytes[i] != i % 251)
            return 1;
    return work(call);
}

static void create_handles(size_t rows, int64_t *memory)
{
    only_follows = false;
    for (size_t i = 0; rank == 0 && i < HANDLES; i++)
        handles[i] = HANDLE(.name = "x", .rows = rows, .ptr = memory ? memory + i * rows : NULL);
}

static void submit_round(covey_task task, covey_handle *input)
{
    for (size_t i = 0; i < HANDLES && (rank == 0 || input); i++) {
        covey_use uses[] = {COVEY_READ(input),
                            COVEY_UPDATE(rank == 0 ? handles[i] : covey_placeholder(runtime, 0))};
        task.uses = input ? uses : uses + 1;
        task.use_count = input ? 2 : 1;
        assert_ok(covey_submit(runtime, &task));
    }
}

static uint64_t migrated(void)
{
    return sum_over_ranks(stats().tasks_migrated);
}

/* Returns how many rounds it took until more than `enough` tasks had moved. */
static int64_t spread(covey_task task, covey_handle *input, uint64_t enough)
{
    int64_t rounds = 0;
    for (; migrated() <= enough; rounds++) {
        assert_true(rounds < MOST_ROUNDS);
        submit_round(task, input);
        WAIT_FOR_COMPLETION();
    }
    return rounds;
}

static void expect_values(int64_t value)
{
    for (size_t i = 0; rank == 0 && i < HANDLES; i++)
        assert_int_equal(value_of(handles[i]), value);
}

static uint64_t count_away(void)
{
    uint64_t away = 0;
    for (size_t i = 0; rank == 0 && i < HANDLES; i++)
        away += locate(handles[i]).rank != 0;
    return sum_over_ranks(away);
}

TEST(each_balancer_spreads_one_ranks_work)
{
    static int64_t memory[HANDLES * ROWS];
    const char *settings[] = {"", "cluster.balancer=diffuse", "node.policy=dmdap"};
    for (size_t i = 0; i < COUNT(settings); i++) {
        start(settings[i]);
        memset(memory, 0, sizeof memory);
        create_handles(ROWS, memory);
        int64_t rounds = spread(COVEY_TASK(MOVABLE(work)), NULL, 0);
        WAIT();
        for (size_t j = 0; rank == 0 && j < COUNT(memory); j++)
            assert_int_equal(memory[j], rounds);
        assert_int_equal(stats().tasks_migrated, rank == 0 ? 0 : seen.note_count);
        assert_int_equal(sum_over_ranks(stats().tasks), rounds * HANDLES);
    }
}

static void expect_none_moves(covey_task task)
{
    for (int round = 0; round < 3; round++) {
        submit_round(task, NULL);
        WAIT();
    }
    assert_int_equal(migrated(), 0);
}

TEST(a_task_goes_only_where_it_may_and_can)
{
    start("cluster.balancer=none");
    create_handles(ROWS, NULL);
    expect_none_moves(COVEY_TASK(MOVABLE(work)));
    assert_int_equal(stats().control_messages, 0);

    start_with_gpus(rank == 0, "cluster.balancer=greedy");
    create_handles(ROWS, NULL);
    covey_kernel *everywhere = MOVABLE(work);
    expect_none_moves(COVEY_TASK(KERNEL(fail_away)));
    expect_none_moves(COVEY_TASK(rank == 0 ? MOVABLE(check_arguments) : everywhere));
    expect_none_moves(COVEY_TASK(everywhere, ON_GPU));

    start_with_gpus(1, rank == 0 ? "cluster.balancer=greedy"
                                 : "cluster.balancer=greedy cuda.memory=8KiB");
    create_handles(ROWS, NULL);
    expect_none_moves(COVEY_TASK(MOVABLE(work), ON_GPU));
    create_handles(1, NULL);
    expect_none_moves(COVEY_TASK(MOVABLE(work), .gpu = COVEY_GPU(0)));
}

/* Only rank 0's runs of `work` dawdle, as if its data were the harder. */
TEST(another_core_is_not_expected_to_be_far_faster)
{
    start("cluster.balancer=greedy");
    best_speedup = 0;
    for (int turn = 0; turn < 3; turn++) {
        create_handles(ROWS, NULL);
        spread(COVEY_TASK(MOVABLE(work)), NULL, 0);
    }
    assert_true(rank != 0 || (best_speedup > 0 && best_speedup <= 2.001));
}

TEST(results_stay_and_later_tasks_follow_them)
{
    start("cluster.balancer=greedy");
    create_handles(ROWS, NULL);
    int64_t rounds = spread(COVEY_TASK(MOVABLE(work)), NULL, 0);
    uint64_t away = count_away();
    /* A rank that could not be reached after the wait has returned them. */
    assert_int_equal(away, thread_level == MPI_THREAD_MULTIPLE ? migrated() : 0);
    only_follows = true;
    uint64_t moved = migrated();
    uint64_t bytes = sum_over_ranks(stats().bytes_mpi);
    for (int round = 0; round < 3; round++) {
        submit_round(COVEY_TASK(MOVABLE(work)), NULL);
        WAIT_FOR_COMPLETION();
    }
    if (thread_level == MPI_THREAD_MULTIPLE) {
        assert_int_equal(migrated(), moved + 3 * away);
        assert_int_equal(sum_over_ranks(stats().bytes_mpi), bytes);
    }
    for (size_t i = 0; rank == 0 && i < HANDLES; i++)
        assert_ok(covey_handle_drop_copies(handles[i]));
    WAIT_FOR_COMPLETION();
    assert_int_equal(count_away(), 0);
    expect_values(rounds + 3);
}

/* The other ranks are in their own MPI call by the time that rank 0 needs its values. */
TEST(an_acquire_may_be_followed_by_the_programs_own_collective)
{
    start("cluster.balancer=greedy");
    create_handles(ROWS, NULL);
    int64_t rounds = spread(COVEY_TASK(MOVABLE(work)), NULL, 0);
    for (int64_t round = 0; round < 12; round++) {
        expect_values(rounds + round);
        assert_int_equal(sum_over_ranks(1), rank_count);
        /* A rank that asks for work as it leaves a wait must not be given any. */
        if (round % 3)
            WAIT_FOR_COMPLETION();
        submit_round(COVEY_TASK(MOVABLE(work)), NULL);
    }
}

TEST(a_guests_failure_is_reported_by_the_wait_that_covers_it)
{
    start("cluster.balancer=greedy");
    create_handles(ROWS, NULL);
    covey_status status = COVEY_OK;
    for (int round = 0; !status && round < MOST_ROUNDS; round++) {
        submit_round(COVEY_TASK(MOVABLE(fail_away)), NULL);
        status = covey_wait(runtime, COVEY_WAIT_DEFAULT);
    }
    assert_all_fail(status, COVEY_ERROR_TASK,
                    "\"fail_away\" that writes handle \"x\" failed on rank");
    assert_non_null(strstr(covey_error(), "it returned 7"));
    assert_null(strstr(covey_error(), "on rank 0"));
    WAIT();
    for (size_t i = 0; rank == 0 && i < HANDLES; i++)
        SUBMIT(set, COVEY_USES(COVEY_WRITE(handles[i])), NUMBER(5));
    expect_values(5);
}

/* An event has no bytes to fetch, so another rank would never see that it has failed. */
TEST(a_task_that_is_to_be_skipped_stays_home)
{
    start("cluster.balancer=greedy cpu.workers=1");
    create_handles(ROWS, NULL);
    spread(COVEY_TASK(MOVABLE(work)), NULL, 0);
    covey_event *failed = NULL;
    if (rank == 0)
        SUBMIT(refuse, NUMBER(7), .event = &failed);
    assert_all_fail(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "it returned 7");
    uint64_t moved = migrated();
    create_handles(ROWS, NULL);
    /* These keep the others ready, and so on offer. */
    for (int i = 0; rank == 0 && i < HANDLES; i++)
        SUBMIT(fail_away, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))), .priority = 1);
    submit_round(COVEY_TASK(MOVABLE(work), COVEY_AFTER(failed)), NULL);
    assert_all_fail(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "was skipped");
    assert_int_equal(migrated(), moved);
}

TEST(a_full_cache_sends_results_home_and_takes_more)
{
    const uint64_t room = 3 * (uint64_t)(rank_count - 1);
    start("cluster.balancer=greedy cluster.cache=60KiB");
    covey_task task = COVEY_TASK(MOVABLE(work));
    int round = 0;
    /* New handles each time, so that no task merely follows its data. */
    for (; migrated() <= 4 * room; round++) {
        assert_true(round < MOST_ROUNDS);
        create_handles(ROWS, NULL);
        submit_round(task, NULL);
        WAIT_FOR_COMPLETION();
        assert_true(count_away() <= room);
    }
    expect_values(1);
}

/* As a guest it lasts until its home has had the time to say that the value may be forgotten. */
static int read_slowly(const covey_call *call)
{
    (void)call;
    nap(rank == 0 ? 2 : 10);
    return 0;
}

static uint64_t bytes_cached(void)
{
    spin_lock(&runtime->cluster.lock);
    size_t bytes = runtime->cluster.migration->cache.bytes;
    spin_unlock(&runtime->cluster.lock);
    return sum_over_ranks(bytes);
}

/* A result is given up when a default wait brings it home, and any copy on request. */
static void check_copies_in_use_go(int64_t *memory)
{
    start("cluster.balancer=greedy");
    create_handles(ROWS, memory);
    covey_kernel *reader = MOVABLE(read_slowly);
    int64_t rounds = spread(COVEY_TASK(MOVABLE(work)), NULL, 0);
    for (size_t i = 0; rank == 0 && i < HANDLES; i++) {
        assert_ok(covey_submit(runtime, &COVEY_TASK(reader, COVEY_USES(COVEY_READ(handles[i])))));
        if (!memory)
            assert_ok(covey_handle_drop_copies(handles[i]));
    }
    WAIT();
    expect_values(rounds);
    /* A reader that left after the request has fetched a copy which nobody has given up. */
    for (size_t i = 0; rank == 0 && !memory && i < HANDLES; i++)
        assert_ok(covey_handle_drop_copies(handles[i]));
    for (int waits = 0; WAIT(), bytes_cached() > 0; waits++)
        assert_true(waits < MOST_ROUNDS);
}

TEST(a_copy_that_is_given_up_while_a_guest_reads_it_goes_afterwards)
{
    static int64_t memory[HANDLES * ROWS];
    check_copies_in_use_go(memory);
    check_copies_in_use_go(NULL);
}

TEST(a_guest_reads_its_ranks_own_copy)
{
    start(rank <= 1 ? "cluster.balancer=greedy" : "cluster.balancer=none");
    create_handles(1, NULL);
    covey_handle *input = shared_handle(1, (size_t)64 * ROWS, NULL);
    int64_t rounds = spread(COVEY_TASK(MOVABLE(work)), input, 0);
    expect_values(rounds);
    WAIT();
    assert_true(rank == 1 || stats().bytes_mpi < BYTES);
}

TEST(arguments_longer_than_a_packet_arrive_whole)
{
    static unsigned char bytes[20001];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(i % 251);
    start("cluster.balancer=greedy");
    create_handles(0, NULL);
    spread(COVEY_TASK(MOVABLE(check_arguments), COVEY_ARGS(bytes)), NULL, 0);
}

TEST(guests_run_on_a_gpu_that_their_home_lacks)
{
    start_with_gpus(rank != 0, "");
    create_handles(ROWS, NULL);
    int64_t rounds = spread(COVEY_TASK(MOVABLE(work)), NULL, 0);
    assert_true(sum_over_ranks(stats().tasks_gpu) > 0);
    expect_values(rounds);
}

TEST(guests_values_go_from_gpu_to_gpu)
{
    start_with_gpus(
        1, "cluster.balancer=greedy cluster.transport=nccl cuda.pipeline=1 cuda.prefetch=0");
    create_handles(ROWS, NULL);
    int64_t rounds = spread(COVEY_TASK(MOVABLE(work), ON_GPU), NULL, 0);
    uint64_t moved = migrated();
    if (rank == 0)
        assert_int_equal(stats().bytes_nccl, moved * BYTES);
    expect_values(rounds);
}

static int work_if_asked(const covey_call *call)
{
    return *(const int64_t *)call->args ? work(call) : 0;
}

TEST(long_tasks_move_though_their_kernel_was_short_and_short_ones_follow)
{
    start("cpu.workers=1");
    covey_kernel *kernel = MOVABLE(work_if_asked);
    for (int round = 0; migrated() == 0; round++) {
        /* Sampling alone would take several hundred long tasks to notice them. */
        assert_true(round < 5);
        create_handles(1, NULL);
        for (int i = 0; i < 20; i++)
            submit_round(COVEY_TASK(kernel, NUMBER(0)), NULL);
        WAIT();
        for (int i = 0; i < 4; i++) {
            create_handles(1, NULL);
            submit_round(COVEY_TASK(kernel, NUMBER(1)), NULL);
        }
        for (int i = 0; rank == 0 && i < 1500; i++)
            SUBMIT(note, NUMBER(0));
        WAIT();
    }
}

/* Rank 1's only worker is held until the task that followed its data there has run. */
TEST(a_task_that_follows_its_data_to_a_busy_rank_comes_back)
{
    if (thread_level != MPI_THREAD_MULTIPLE)
        return;
    start(rank <= 1 ? "cpu.workers=1" : "cluster.balancer=none");
    create_handles(ROWS, NULL);
    covey_task task = COVEY_TASK(MOVABLE(work));
    int64_t rounds = spread(task, NULL, 0);
    if (rank == 1)
        SUBMIT(stall, .priority = 1);
    sum_over_ranks(0);
    submit_round(task, NULL);
    expect_values(rounds + 1);
    sum_over_ranks(0);
    seen.gate_is_open = true;
}

static void *submit_and_read(void *task)
{
    linger();
    submit_round(*(covey_task *)task, NULL);
    expect_values(1);
    return NULL;
}

/* The wait ends when the last rank comes, which is while the thread's tasks are running. */
TEST(a_thread_that_submits_during_the_wait_is_not_stranded_by_its_end)
{
    start("cluster.balancer=greedy");
    create_handles(ROWS, NULL);
    covey_task task = COVEY_TASK(MOVABLE(work));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, submit_and_read, &task), 0);
    nap(rank == rank_count - 1 ? 40 : 0);
    WAIT_FOR_COMPLETION();
    pthread_join(thread, NULL);
}

TEST(an_unknown_balancer_is_refused_with_the_choices)
{
    covey_runtime *other = NULL;
    assert_all_fail(try_open(MPI_COMM_WORLD, rank == 1 ? "cluster.balancer=stael" : "", &other),
                    COVEY_ERROR_SETTING, "one of greedy, steal, diffuse, none, not \"stael\"");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(each_balancer_spreads_one_ranks_work),
        CASE(a_task_goes_only_where_it_may_and_can),
        CASE(another_core_is_not_expected_to_be_far_faster),
        CASE(results_stay_and_later_tasks_follow_them),
        CASE(an_acquire_may_be_followed_by_the_programs_own_collective),
        CASE(a_guests_failure_is_reported_by_the_wait_that_covers_it),
        CASE(a_task_that_is_to_be_skipped_stays_home),
        CASE(a_full_cache_sends_results_home_and_takes_more),
        CASE(a_copy_that_is_given_up_while_a_guest_reads_it_goes_afterwards),
        CASE(a_guest_reads_its_ranks_own_copy),
        CASE(arguments_longer_than_a_packet_arrive_whole),
        CASE(guests_run_on_a_gpu_that_their_home_lacks),
        CASE(guests_values_go_from_gpu_to_gpu),
        CASE(long_tasks_move_though_their_kernel_was_short_and_short_ones_follow),
        CASE(a_task_that_follows_its_data_to_a_busy_rank_comes_back),
        CASE(a_thread_that_submits_during_the_wait_is_not_stranded_by_its_end),
        CASE(an_unknown_balancer_is_refused_with_the_choices)};
    own_balancer = &choosy;
    return RUN_TESTS(tests);
}
