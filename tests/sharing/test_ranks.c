/* Queues and contexts on two ranks: what migrates, what counts as load, and what is lent. */
#include "base/clock.h"
#include "runtime.h"

#include "sharing/support.h"

enum { TASKS = 60 };

static int doze(const covey_call *call)
{
    nap(3);
    return note(call);
}

static int note_and_stall(const covey_call *call)
{
    note(call);
    return stall(call);
}

/* Rank 0 has the work. */
static void submit_dozes(covey_task task)
{
    task.kernel = MOVABLE(doze);
    task.args = &(int64_t){1};
    task.args_size = sizeof(int64_t);
    for (int i = 0; rank == 0 && i < TASKS; i++)
        assert_ok(covey_submit(runtime, &task));
}

static uint64_t migrated(void)
{
    WAIT();
    return sum_over_ranks(stats().tasks_migrated);
}

static double load(void)
{
    return load_read(&runtime->node, clock_now()).seconds;
}

static void a_queue_migrates_and_counts_as_load_only_while_it_runs(void **state)
{
    (void)state;
    start("");
    covey_queue *queue = QUEUE();
    submit_dozes(COVEY_TASK(NULL, .queue = queue));
    uint64_t before = migrated();
    assert_true(before > 0);
    assert_ok(covey_queue_suspend(queue));
    submit_dozes(COVEY_TASK(NULL, .queue = queue));
    nap(100);
    assert_true(load() == 0);
    assert_int_equal(queue_info(queue).pending, rank == 0 ? TASKS : 0);
    assert_int_equal(sum_over_ranks(stats().tasks), TASKS);
    assert_ok(covey_queue_resume(queue));
    assert_true(migrated() > before);
}

static void only_tasks_that_name_no_context_migrate(void **state)
{
    (void)state;
    start("");
    covey_context *context = CONTEXT(.name = "one", COVEY_CPUS(1));
    submit_dozes(COVEY_TASK(NULL, .context = context));
    assert_int_equal(migrated(), 0);
    assert_ok(covey_context_set_default(runtime, context));
    submit_dozes(COVEY_TASK(NULL));
    assert_true(migrated() > 0);
    assert_int_equal(sum_over_ranks(context_info(context).tasks), 2 * TASKS);
}

static covey_queue *local;

/* Notes whether the host's own queue is suspended while a guest runs. */
static int observe(const covey_call *call)
{
    (void)call;
    nap(3);
    if (rank == 1)
        seen.notes[seen.note_count++] = queue_info(local).is_suspended;
    return 0;
}

static void choose_own(const covey_deal *deal)
{
    for (size_t i = 0; i < deal->candidate_count; i++)
        deal->candidates[i].moves = !deal->candidates[i].returns;
}

static void a_guest_keeps_its_priority(void **state)
{
    (void)state;
    for (int priority = 1; priority <= 3; priority += 2) {
        start("queues.scheduler=priority cpu.workers=3 cluster.balancer=greedy");
        MOVABLE(observe);
        local = QUEUE(.priority = 2);
        covey_queue *sender = QUEUE(.priority = priority);
        if (rank == 1) {
            SUBMIT(note_and_stall, NUMBER(0), .queue = local);
            AWAIT(seen.note_count == 1);
        }
        MPI_Barrier(MPI_COMM_WORLD);
        for (int round = 0; sum_over_ranks(seen.note_count > 1) == 0; round++) {
            assert_true(round < 100);
            for (int i = 0; rank == 0 && i < TASKS; i++)
                SUBMIT(observe, .queue = sender);
            linger();
        }
        /* Even the less urgent guests end while the host's own task goes on. */
        assert_ok(covey_queue_wait(sender));
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1)
            assert_int_equal(seen.notes[1], priority == 3);
        seen.gate_is_open = true;
    }
}

static void a_task_lends_to_the_rank_that_makes_its_input(void **state)
{
    (void)state;
    start("queues.scheduler=priority");
    covey_handle *input = shared_handle(1, 1, NULL);
    covey_handle *output = shared_handle(0, 1, NULL);
    covey_queue *low = QUEUE(.priority = 1);
    covey_queue *middle = QUEUE(.priority = 2);
    covey_queue *high = QUEUE(.priority = 3);
    if (rank == 1) {
        SUBMIT(note_and_stall, NUMBER(0), .queue = middle);
        AWAIT(seen.note_count == 1);
    }
    SUBMIT(set, COVEY_USES(COVEY_WRITE(input)), NUMBER(4), .queue = low);
    assert_int_equal(queue_info(low).is_suspended, rank == 1);
    SUBMIT(fold, COVEY_USES(COVEY_READ(input), COVEY_UPDATE(output)), .queue = high);
    assert_ok(covey_queue_wait(high));
    MPI_Barrier(MPI_COMM_WORLD);
    seen.gate_is_open = true;
    assert_int_equal(value_on(0, output), 4);
}

static void a_queue_that_one_rank_left_suspended_fails_the_wait_on_all(void **state)
{
    (void)state;
    start("node.patience=0s");
    covey_handle *input = shared_handle(1, 1, NULL);
    covey_handle *output = shared_handle(0, 1, NULL);
    covey_queue *queue = QUEUE(.name = "left");
    if (rank == 1)
        assert_ok(covey_queue_suspend(queue));
    SUBMIT(set, COVEY_USES(COVEY_WRITE(input)), NUMBER(4), .queue = queue);
    SUBMIT(fold, COVEY_USES(COVEY_READ(input), COVEY_UPDATE(output)));
    assert_all_fail(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_STATE,
                    "queue \"left\" is suspended on rank 1");
    assert_int_equal(value_on(0, output), 4);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_queue_migrates_and_counts_as_load_only_while_it_runs),
        CASE(only_tasks_that_name_no_context_migrate), CASE(a_guest_keeps_its_priority),
        CASE(a_task_lends_to_the_rank_that_makes_its_input),
        CASE(a_queue_that_one_rank_left_suspended_fails_the_wait_on_all)};
    own_balancer = &COVEY_BALANCER(.name = "greedy", .ask = ask_rank0, .choose = choose_own);
    return RUN_TESTS(tests);
}
