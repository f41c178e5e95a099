/* Which queues each scheduler suspends. Every worker is kept busy, so that no task ends unasked. */
#include "sharing/support.h"

static int note_and_stall(const covey_call *call)
{
    note(call);
    return stall(call);
}

static void begin(int gpus, const char *settings)
{
    start_with_gpus(gpus, settings);
    test_devices_pause(true);
    for (int i = 0; i < 2; i++)
        SUBMIT(note_and_stall, NUMBER(0), ON_CPU);
    AWAIT(seen.note_count == 2);
}

static int finish(void **state)
{
    seen.gate_is_open = true;
    test_devices_pause(false);
    return stop(state);
}

static covey_queue *busy(covey_queue *queue)
{
    SUBMIT(note, NUMBER(0), .queue = queue, ON_CPU);
    return queue;
}

#define assert_runs(queue) assert_false(queue_info(queue).is_suspended)
#define assert_suspended(queue) assert_true(queue_info(queue).is_suspended)

static void the_highest_priority_that_has_work_runs(void **state)
{
    (void)state;
    begin(0, "");
    covey_queue *low = busy(QUEUE(.priority = -1));
    covey_queue *high = busy(QUEUE(.priority = 5));
    covey_queue *equal = busy(QUEUE(.priority = 5));
    QUEUE(.priority = 9);
    assert_runs(low);
    assert_ok(covey_queue_set_scheduler(runtime, COVEY_SCHEDULER_PRIORITY));
    assert_suspended(low);
    assert_runs(high);
    assert_runs(equal);
    assert_refused(covey_queue_update(low, &COVEY_QUEUE(.streams = 1)), "changes only");
    assert_ok(covey_queue_update(low, &COVEY_QUEUE(.priority = 6)));
    assert_runs(low);
    assert_suspended(high);
    assert_ok(covey_queue_resume(high));
    assert_suspended(high);
    assert_ok(covey_queue_suspend(low));
    assert_runs(high);
}

static void urgent_tasks_all_come_first(void **state)
{
    (void)state;
    start("queues.scheduler=priority cpu.workers=1");
    covey_handle *handles[] = {HANDLE(.rows = 1), HANDLE(.rows = 1)};
    covey_queue *queues[] = {QUEUE(.priority = 1), QUEUE(.priority = 2)};
    SUBMIT(note_and_stall, NUMBER(1));
    AWAIT(seen.note_count == 1);
    /* Without the scheduler, the tasks' own priorities would put them the other way round. */
    for (int i = 0; i < 40; i++)
        SUBMIT(note, COVEY_USES(COVEY_UPDATE(handles[i % 2])), NUMBER(i % 2),
               .queue = queues[i % 2], .priority = i % 2 ? 0 : 100);
    seen.gate_is_open = true;
    WAIT();
    for (int i = 0; i <= 40; i++)
        assert_int_equal(seen.notes[i], i <= 20);
}

static void queues_that_share_no_workers_are_not_rivals(void **state)
{
    (void)state;
    begin(1, "queues.scheduler=priority");
    covey_queue *on_cpus = busy(QUEUE());
    covey_queue *apart = busy(QUEUE(.context = CONTEXT(.name = "apart", COVEY_CPUS(1))));
    covey_queue *urgent = QUEUE(.priority = 1);
    SUBMIT(note, NUMBER(0), .queue = urgent, ON_GPU);
    assert_runs(on_cpus);
    busy(urgent);
    assert_suspended(on_cpus);
    assert_runs(apart);
}

static void the_earliest_deadline_runs(void **state)
{
    (void)state;
    begin(0, "queues.scheduler=deadline");
    covey_queue *never = busy(QUEUE(.priority = 9));
    covey_queue *late = busy(QUEUE(.deadline = 1000));
    assert_suspended(never);
    covey_queue *soon = busy(QUEUE(.deadline = 1));
    assert_suspended(late);
    assert_runs(soon);
    /* A deadline counts from submission, so the older task wins a tie. */
    assert_ok(covey_queue_update(soon, &COVEY_QUEUE(.deadline = 1000)));
    assert_runs(late);
    assert_suspended(soon);
}

/* Out of many looks. A slice that is cut short or drawn out is made up for in the next ones. */
static double part_of_the_time(covey_queue *queue)
{
    enum { LOOKS = 400 };
    int running = 0;
    for (int i = 0; i < LOOKS; i++, nap(1))
        running += !queue_info(queue).is_suspended;
    return (double)running / LOOKS;
}

static void shares_take_turns_and_follow_a_change(void **state)
{
    (void)state;
    begin(0, "queues.scheduler=shares queues.slice=2ms");
    covey_queue *first = busy(QUEUE(.share = 20));
    covey_queue *second = busy(QUEUE());
    AWAIT(queue_info(first).suspensions > 1 && queue_info(second).suspensions > 1);
    double before = part_of_the_time(first);
    assert_ok(covey_queue_update(second, &COVEY_QUEUE(.share = 400)));
    assert_true(before > 0.5 && part_of_the_time(first) < 0.5);
}

struct trio {
    covey_queue *low;
    covey_queue *middle;
    covey_queue *high;
    covey_handle *input;
    covey_handle *output;
};

/* The low queue's task reads `input` and writes `output`, and the middle one outranks it. */
static struct trio start_trio(const char *settings)
{
    finish(NULL);
    begin(0, settings);
    struct trio trio = {
        QUEUE(.priority = 1, .deadline = 3000), busy(QUEUE(.priority = 2, .deadline = 2000)),
        QUEUE(.priority = 3, .deadline = 1000), HANDLE(.rows = 1), HANDLE(.rows = 1)};
    SUBMIT(fold, COVEY_USES(COVEY_READ(trio.input), COVEY_UPDATE(trio.output)), .queue = trio.low);
    assert_suspended(trio.low);
    return trio;
}

static void expect_loan(struct trio trio)
{
    assert_runs(trio.low);
    assert_suspended(trio.middle);
}

static void an_urgent_task_lends_through_any_chain(void **state)
{
    (void)state;
    const char *schedulers[] = {"queues.scheduler=priority", "queues.scheduler=deadline"};
    for (int i = 0; i < 2; i++) {
        struct trio trio = start_trio(schedulers[i]);
        covey_handle *between = HANDLE(.rows = 1);
        SUBMIT(fold, COVEY_USES(COVEY_READ(trio.output), COVEY_UPDATE(between)));
        assert_ok(covey_handle_resize(between, &COVEY_HANDLE(.rows = 2)));
        assert_suspended(trio.low);
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(between)), .queue = trio.high);
        expect_loan(trio);
    }
}

static void a_writer_lends_to_readers_and_a_reader_does_not(void **state)
{
    (void)state;
    struct trio trio = start_trio("queues.scheduler=priority");
    SUBMIT(note, COVEY_USES(COVEY_READ(trio.input)), .queue = trio.high);
    assert_suspended(trio.low);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(trio.input)), .queue = trio.high);
    expect_loan(trio);
}

static void a_task_in_no_queue_lends_too(void **state)
{
    (void)state;
    struct trio trio = start_trio("queues.scheduler=priority");
    SUBMIT(note, COVEY_USES(COVEY_READ(trio.output)), .priority = 3);
    expect_loan(trio);
}

static void a_loan_ends_with_the_task_that_was_needed(void **state)
{
    (void)state;
    start("queues.scheduler=priority cpu.workers=1");
    covey_handle *handle = HANDLE(.rows = 1);
    covey_queue *low = QUEUE(.priority = 1, .in_flight = 1);
    covey_queue *middle = QUEUE(.priority = 2);
    covey_queue *high = QUEUE(.priority = 3);
    SUBMIT(note_and_stall, NUMBER(0));
    AWAIT(seen.note_count == 1);
    SUBMIT(note, NUMBER(3), .queue = middle);
    SUBMIT(note, COVEY_USES(COVEY_UPDATE(handle)), NUMBER(1), .queue = low);
    SUBMIT(note, NUMBER(4), .queue = low);
    SUBMIT(note, COVEY_USES(COVEY_READ(handle)), NUMBER(2), .queue = high);
    seen.gate_is_open = true;
    WAIT();
    for (int i = 0; i <= 4; i++)
        assert_int_equal(seen.notes[i], i);
}

static void a_loan_does_not_undo_the_programs_suspension(void **state)
{
    (void)state;
    struct trio trio = start_trio("queues.scheduler=priority");
    assert_ok(covey_queue_suspend(trio.low));
    SUBMIT(note, COVEY_USES(COVEY_READ(trio.output)), .queue = trio.high);
    assert_suspended(trio.low);
    assert_runs(trio.middle);
}

#define BUSY_CASE(function) cmocka_unit_test_teardown(function, finish)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {BUSY_CASE(the_highest_priority_that_has_work_runs),
                                       BUSY_CASE(urgent_tasks_all_come_first),
                                       BUSY_CASE(queues_that_share_no_workers_are_not_rivals),
                                       BUSY_CASE(the_earliest_deadline_runs),
                                       BUSY_CASE(shares_take_turns_and_follow_a_change),
                                       BUSY_CASE(an_urgent_task_lends_through_any_chain),
                                       BUSY_CASE(a_writer_lends_to_readers_and_a_reader_does_not),
                                       BUSY_CASE(a_task_in_no_queue_lends_too),
                                       BUSY_CASE(a_loan_ends_with_the_task_that_was_needed),
                                       BUSY_CASE(a_loan_does_not_undo_the_programs_suspension)};
    return RUN_TESTS(tests);
}
