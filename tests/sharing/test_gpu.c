/* Partitions, gates and interrupts on one GPU: the test device or, given "cuda", a real one. */
#include "cuda/driver.h"
#include "sharing/backend.h"
#include "sharing/support.h"

#include <pthread.h>
#include <string.h>

enum { SKIPPED = 77, CHAIN = 6 };

/* A gate that opened by itself would hide what a test is for. */
#define STAYS_SHUT "queues.hold=100s queues.stuck=100s "

#define LOAD(field) atomic_load((atomic_int *)&board->field)
#define TICK(id, waits) .args = &(struct tick){id, waits}, .args_size = sizeof(struct tick)
#define LAUNCH(name, ...) assert_ok(covey_submit(runtime, &COVEY_TASK(kernels.name, __VA_ARGS__)))

static const struct test_backend *backend = &backend_on_test_device;
static struct board *board;
static struct {
    covey_kernel *tick;
    covey_kernel *blocks;
    covey_kernel *census;
    covey_kernel *library;
} kernels;

static covey_kernel *create_kernel(const char *name, covey_function *cuda)
{
    covey_kernel *kernel = NULL;
    assert_ok(covey_kernel_create(runtime, &COVEY_KERNEL(.name = name, .cuda = cuda), &kernel));
    return kernel;
}

static int finish(void **state)
{
    stop(state);
    if (board)
        backend->close(board);
    board = NULL;
    return 0;
}

static void begin(const char *settings)
{
    finish(NULL);
    start_with_gpus(1, settings);
    board = backend->open();
    kernels.tick = create_kernel("tick", backend->tick);
    kernels.blocks = create_kernel("blocks", backend->blocks);
    kernels.census = create_kernel("census", backend->census);
    kernels.library = create_kernel("library", backend->library);
}

static void release(void)
{
    atomic_store((atomic_int *)&board->is_released, 1);
}

/* Launches a chain on the handle, of which the first has started and waits. */
static void launch_chain(covey_queue *queue, covey_handle *handle)
{
    uint64_t before = stats().tasks_gpu;
    for (int i = 0; i < CHAIN; i++)
        LAUNCH(tick, COVEY_USES(COVEY_UPDATE(handle)), TICK(i, i == 0), .queue = queue);
    AWAIT(stats().tasks_gpu == before + CHAIN && LOAD(is_waiting));
}

/* Leaves all but the first of a chain behind the gate of a queue that the program has suspended. */
static covey_queue *hold_chain(covey_handle *handle)
{
    covey_queue *queue = QUEUE(.name = "held", .level = COVEY_LEVEL_DEACTIVATE);
    launch_chain(queue, handle);
    assert_ok(covey_queue_suspend(queue));
    release();
    AWAIT(LOAD(tick_count) == 1);
    return queue;
}

static void expect_whole_chain(covey_queue *queue, covey_handle *handle, uint64_t drains)
{
    assert_true(queue_info(queue).is_suspended);
    assert_int_equal(queue_info(queue).drains, drains);
    assert_ok(covey_queue_resume(queue));
    assert_ok(covey_queue_wait(queue));
    assert_int_equal(value_of(handle), CHAIN);
}

static void partitions_are_disjoint_and_as_large_as_they_say(void **state)
{
    (void)state;
    for (int is_fine = 0; is_fine < 2; is_fine++) {
        begin(is_fine ? "cuda.clusters=false" : "");
        covey_context *parts[] = {CONTEXT(.name = "six", COVEY_GPUS(0), .sms = 6),
                                  CONTEXT(.name = "seven", COVEY_GPUS(0), .sms = 7)};
        for (int i = 0; i < 2; i++) {
            covey_queue *queue = QUEUE(.level = COVEY_LEVEL_DEACTIVATE, .context = parts[i]);
            LAUNCH(census, COVEY_ARGS(i), .context = parts[i]);
            LAUNCH(census, COVEY_ARGS(i), .queue = queue);
            if (!is_fine)
                LAUNCH(library, .context = parts[i]);
        }
        WAIT();
        int counts[2] = {0};
        for (int sm = 0; sm < MOST_SMS; sm++) {
            assert_false(board->sms[0][sm] && board->sms[1][sm]);
            counts[0] += board->sms[0][sm];
            counts[1] += board->sms[1][sm];
        }
        for (int i = 0; i < 2; i++) {
            assert_int_equal(counts[i], context_info(parts[i]).sms);
            assert_in_range(counts[i], 6 + i, is_fine ? 6 + 2 * i : 8);
        }
    }
}

static void a_partition_is_resized_under_its_tasks_and_can_take_every_sm(void **state)
{
    (void)state;
    begin("");
    int all = covey_worker_at(runtime, 2)->sms;
    covey_handle *handle = HANDLE(.rows = 4);
    covey_context *part = CONTEXT(.name = "part", COVEY_GPUS(0), .sms = 8);
    for (int i = 0; i < 60; i++) {
        LAUNCH(tick, COVEY_USES(COVEY_UPDATE(handle)), TICK(i, false), .context = part);
        if (i % 10 == 0)
            assert_ok(covey_context_update(part, &COVEY_CONTEXT(COVEY_GPUS(0), .sms = 8 + i % 20)));
    }
    assert_int_equal(value_of(handle), 60);
    assert_refused(covey_context_update(part, &COVEY_CONTEXT(COVEY_GPUS(0), .sms = all + 1)),
                   "a partition can have only");
    assert_ok(covey_context_update(part, &COVEY_CONTEXT(COVEY_GPUS(0), .sms = all)));
    covey_context *other;
    covey_context_spec spec = COVEY_CONTEXT(.name = "other", COVEY_GPUS(0), .sms = 1);
    assert_refused(covey_context_create(runtime, &spec, &other), "can have only 0 of");
    assert_ok(covey_context_destroy(part));
    assert_ok(covey_context_create(runtime, &spec, &other));
}

static void level_1_bounds_what_is_launched_and_lets_that_end(void **state)
{
    (void)state;
    begin("queues.in_flight=3");
    covey_handle *handle = HANDLE(.rows = 1);
    covey_queue *queue = QUEUE(.name = "blocked");
    for (int i = 0; i < CHAIN; i++)
        LAUNCH(tick, COVEY_USES(COVEY_UPDATE(handle)), TICK(i, true), .queue = queue);
    AWAIT(stats().tasks_gpu == 3);
    assert_ok(covey_queue_suspend(queue));
    release();
    AWAIT(queue_info(queue).pending == CHAIN - 3);
    linger();
    assert_int_equal(LOAD(tick_count), 3);
    expect_whole_chain(queue, handle, 0);
}

static void level_2_holds_launched_work_and_nothing_else(void **state)
{
    (void)state;
    begin(STAYS_SHUT);
    covey_handle *handle = HANDLE(.rows = 1);
    covey_handle *other = HANDLE(.rows = 1);
    covey_queue *queue = hold_chain(handle);
    /* More dependants than the GPU takes at a time, and a copy to the host, all have to wait. */
    for (int i = 0; i < 40; i++)
        LAUNCH(tick, COVEY_USES(COVEY_READ(handle), COVEY_UPDATE(HANDLE(.rows = 1))),
               TICK(i, false));
    assert_ok(covey_prefetch(handle, NULL));
    for (int i = 0; i < 20; i++) {
        LAUNCH(tick, COVEY_USES(COVEY_UPDATE(other)), TICK(i, false));
        assert_int_equal(value_of(other), i + 1);
    }
    linger();
    assert_int_equal(LOAD(tick_count), 21);
    expect_whole_chain(queue, handle, 0);
}

static void a_new_value_does_not_replace_one_that_held_work_reads(void **state)
{
    (void)state;
    begin(STAYS_SHUT);
    covey_handle *input = HANDLE(.rows = 1);
    covey_handle *handle = HANDLE(.rows = 1);
    covey_queue *queue = QUEUE(.level = COVEY_LEVEL_DEACTIVATE);
    for (int i = 0; i < CHAIN; i++)
        LAUNCH(tick, COVEY_USES(COVEY_READ(input), COVEY_UPDATE(handle)), TICK(i, i == 0),
               .queue = queue);
    AWAIT(stats().tasks_gpu == CHAIN && LOAD(is_waiting));
    assert_ok(covey_queue_suspend(queue));
    release();
    SUBMIT(set, COVEY_USES(COVEY_WRITE(input)), NUMBER(7), ON_CPU);
    LAUNCH(tick, COVEY_USES(COVEY_UPDATE(input)), TICK(0, false));
    linger();
    assert_int_equal(stats().tasks_gpu, CHAIN);
    expect_whole_chain(queue, handle, 0);
    assert_int_equal(value_of(input), 8);
}

/* Leaves a task with about half of its blocks done. */
static covey_queue *interrupt_blocks(covey_handle *handle)
{
    covey_queue *queue = QUEUE(.level = COVEY_LEVEL_INTERRUPT);
    LAUNCH(blocks, COVEY_USES(COVEY_UPDATE(handle)), .queue = queue);
    AWAIT(LOAD(is_waiting));
    assert_ok(covey_queue_suspend(queue));
    nap(300);
    release();
    AWAIT(queue_info(queue).interruptions == 1);
    return queue;
}

static void level_3_stops_a_kernel_and_loses_no_block(void **state)
{
    (void)state;
    begin(STAYS_SHUT);
    covey_handle *handle = HANDLE(.rows = BLOCKS);
    covey_queue *queue = interrupt_blocks(handle);
    LAUNCH(tick, COVEY_USES(COVEY_UPDATE(handle)), TICK(0, false), .queue = queue);
    linger();
    assert_int_equal(queue_info(queue).pending, 2);
    assert_int_equal(LOAD(tick_count), 0);
    assert_ok(covey_queue_resume(queue));
    assert_int_equal(value_of(handle), 12);
    assert_int_equal(stats().tasks_gpu, 2);
}

static void interrupting_at_any_moment_loses_no_block(void **state)
{
    (void)state;
    begin("");
    release();
    covey_queue *queue = QUEUE(.level = COVEY_LEVEL_INTERRUPT);
    covey_handle *handles[40];
    for (size_t i = 0; i < COUNT(handles); i++) {
        handles[i] = HANDLE(.rows = BLOCKS);
        LAUNCH(blocks, COVEY_USES(COVEY_UPDATE(handles[i])), .queue = i ? queue : NULL);
        LAUNCH(tick, COVEY_USES(COVEY_UPDATE(handles[i])), TICK(0, false), .queue = queue);
    }
    for (long turn = 0; queue_info(queue).pending; turn++) {
        assert_ok(turn % 2 ? covey_queue_resume(queue) : covey_queue_suspend(queue));
        /* The pauses grow, so that even under a slow debugger some block gets to run. */
        nanosleep(&(struct timespec){.tv_nsec = turn * 7919 % (50000 + 200 * turn) % 999999999},
                  NULL);
    }
    for (size_t i = 0; i < COUNT(handles); i++)
        assert_int_equal(value_of(handles[i]), 12);
}

static void a_wrapped_stream_gets_its_launches_in_order(void **state)
{
    (void)state;
    enum { LAUNCHES = 200 };
    begin(STAYS_SHUT);
    void *stream = backend->create_stream();
    covey_queue *queue = QUEUE(.level = COVEY_LEVEL_DEACTIVATE, .stream = stream);
    for (int i = 0; i < LAUNCHES; i++)
        assert_ok(covey_queue_launch(queue, backend->tick, &(struct tick){i, i == 0},
                                     sizeof(struct tick)));
    AWAIT(LOAD(is_waiting) && stats().tasks_gpu > 1);
    assert_ok(covey_queue_suspend(queue));
    release();
    AWAIT(LOAD(tick_count) == 1);
    linger();
    assert_int_equal(LOAD(tick_count), 1);
    for (int turn = 0; queue_info(queue).pending; turn++) {
        assert_ok(covey_queue_update(queue, &COVEY_QUEUE(.priority = turn % 5)));
        assert_ok(turn % 2 ? covey_queue_suspend(queue) : covey_queue_resume(queue));
        sched_yield();
    }
    assert_ok(covey_queue_launch(queue, refuse, &(int64_t){5}, sizeof(int64_t)));
    assert_fails(covey_queue_destroy(queue), COVEY_ERROR_TASK, "returned 5");
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "covey.launch");
    backend->destroy_stream(stream);
    assert_int_equal(LOAD(tick_count), LAUNCHES);
    for (int i = 0; i < LAUNCHES; i++)
        assert_int_equal(board->ticks[i], i);
}

/* Whether CUDA waits in these calls depends on its version, so only the test device must drain. */
static uint64_t drains_of(covey_queue *queue)
{
    return backend == &backend_on_test_device ? 1 : queue_info(queue).drains;
}

static void a_first_library_call_in_a_task_gets_past_a_gate(void **state)
{
    (void)state;
    begin("queues.hold=1000s");
    covey_handle *handle = HANDLE(.rows = 1);
    covey_queue *queue = hold_chain(handle);
    covey_queue *other = QUEUE(.name = "other");
    LAUNCH(library, .queue = other);
    assert_ok(covey_queue_wait(other));
    expect_whole_chain(queue, handle, drains_of(queue));
}

static void a_free_gets_past_a_gate(void **state)
{
    (void)state;
    for (int is_coveys = 0; is_coveys < 2; is_coveys++) {
        begin("queues.hold=1000s");
        void *memory = is_coveys ? NULL : backend->allocate();
        if (is_coveys)
            assert_ok(covey_allocate(runtime, COVEY_GPU(0), 3 << 20, &memory));
        covey_handle *handle = HANDLE(.rows = 1);
        covey_queue *queue = hold_chain(handle);
        if (is_coveys)
            assert_ok(covey_free(runtime, memory));
        else
            backend->free(memory);
        expect_whole_chain(queue, handle, drains_of(queue));
    }
}

static void making_a_partition_gets_past_a_gate(void **state)
{
    (void)state;
    begin(STAYS_SHUT);
    covey_handle *handle = HANDLE(.rows = 1);
    covey_queue *queue = hold_chain(handle);
    CONTEXT(.name = "part", COVEY_GPUS(0), .sms = 8);
    expect_whole_chain(queue, handle, drains_of(queue));
}

static void many_closed_gates_leave_the_gpu_a_connection(void **state)
{
    (void)state;
    enum { QUEUES = 10 };
    begin(STAYS_SHUT);
    covey_handle *other = HANDLE(.rows = 1);
    for (int i = 0; i < QUEUES; i++) {
        covey_queue *queue = QUEUE(.level = COVEY_LEVEL_DEACTIVATE);
        atomic_store((atomic_int *)&board->is_released, 0);
        atomic_store((atomic_int *)&board->is_waiting, 0);
        covey_handle *handle = HANDLE(.rows = 1);
        launch_chain(queue, handle);
        assert_ok(covey_queue_suspend(queue));
        release();
        AWAIT(queue_info(queue).pending < CHAIN);
        LAUNCH(tick, COVEY_USES(COVEY_UPDATE(other)), TICK(0, false));
        assert_int_equal(value_of(other), i + 1);
    }
}

static void a_call_that_covey_cannot_see_gets_past_a_gate(void **state)
{
    (void)state;
    begin("queues.hold=100ms");
    covey_handle *handle = HANDLE(.rows = 1);
    covey_queue *queue = hold_chain(handle);
    backend->start_library();
    AWAIT(queue_info(queue).pending == 0);
    expect_whole_chain(queue, handle, 1);
}

static void held_work_gives_up_the_memory_that_a_task_lacks(void **state)
{
    (void)state;
    begin(STAYS_SHUT "cuda.memory=200KiB");
    covey_handle *handle = HANDLE(.rows = BLOCKS);
    covey_handle *other = HANDLE(.rows = BLOCKS);
    covey_queue *queue = hold_chain(handle);
    LAUNCH(tick, COVEY_USES(COVEY_UPDATE(other)), TICK(0, false));
    assert_int_equal(value_of(other), 1);
    expect_whole_chain(queue, handle, 1);

    begin(STAYS_SHUT "cuda.memory=200KiB");
    handle = HANDLE(.rows = BLOCKS);
    other = HANDLE(.rows = BLOCKS);
    interrupt_blocks(handle);
    LAUNCH(tick, COVEY_USES(COVEY_UPDATE(other)), TICK(0, false));
    assert_int_equal(value_of(other), 1);
    assert_int_equal(value_of(handle), 11);
}

static void more_queues_than_streams_all_get_their_turn(void **state)
{
    (void)state;
    begin(STAYS_SHUT "cuda.streams=8 queues.streams=8");
    covey_handle *handle = HANDLE(.rows = 1);
    covey_queue *queues[COVEY_MAX_QUEUES];
    for (int i = 0; i < 3 * COVEY_MAX_QUEUES; i++) {
        if (i < COVEY_MAX_QUEUES)
            queues[i] = QUEUE(.level = (covey_level)(1 + i % 3));
        LAUNCH(tick, COVEY_USES(COVEY_UPDATE(handle)), TICK(i, false),
               .queue = queues[i % COVEY_MAX_QUEUES]);
    }
    assert_int_equal(value_of(handle), 3 * COVEY_MAX_QUEUES);
}

static void an_urgent_task_opens_the_gate_that_it_depends_on(void **state)
{
    (void)state;
    begin(STAYS_SHUT "queues.scheduler=priority");
    covey_handle *handle = HANDLE(.rows = 1);
    covey_queue *low = QUEUE(.level = COVEY_LEVEL_DEACTIVATE);
    covey_queue *high = QUEUE(.priority = 2);
    launch_chain(low, handle);
    LAUNCH(tick, TICK(100, false), .queue = high);
    AWAIT(queue_info(low).suspensions == 1);
    LAUNCH(tick, COVEY_USES(COVEY_UPDATE(handle)), TICK(101, false), .queue = high);
    release();
    assert_ok(covey_queue_wait(high));
    assert_int_equal(value_of(handle), CHAIN + 1);
    assert_int_equal(queue_info(low).drains, 0);
}

static void waiting_for_held_work_fails_and_closing_runs_it(void **state)
{
    (void)state;
    begin(STAYS_SHUT "node.patience=0s");
    int64_t value = 0;
    covey_handle *handle = HANDLE(.rows = 1, .ptr = &value);
    covey_queue *queue = hold_chain(handle);
    covey_hold *hold;
    assert_fails(covey_queue_wait(queue), COVEY_ERROR_STATE, "queue \"held\" is suspended");
    assert_fails(covey_acquire(handle, NULL, &hold), COVEY_ERROR_STATE, "would never return");
    stop(NULL);
    assert_int_equal(value, CHAIN);

    static int64_t values[BLOCKS];
    begin(STAYS_SHUT "node.patience=0s");
    queue = interrupt_blocks(HANDLE(.rows = BLOCKS, .ptr = values));
    assert_fails(covey_queue_wait(queue), COVEY_ERROR_STATE, "is suspended");
    stop(NULL);
    for (size_t i = 0; i < BLOCKS; i++)
        assert_int_equal(values[i], 11);
}

#define GPU_CASE(function) cmocka_unit_test_teardown(function, finish)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        GPU_CASE(partitions_are_disjoint_and_as_large_as_they_say),
        GPU_CASE(a_partition_is_resized_under_its_tasks_and_can_take_every_sm),
        GPU_CASE(level_1_bounds_what_is_launched_and_lets_that_end),
        GPU_CASE(level_2_holds_launched_work_and_nothing_else),
        GPU_CASE(a_new_value_does_not_replace_one_that_held_work_reads),
        GPU_CASE(level_3_stops_a_kernel_and_loses_no_block),
        GPU_CASE(interrupting_at_any_moment_loses_no_block),
        GPU_CASE(a_wrapped_stream_gets_its_launches_in_order),
        GPU_CASE(a_first_library_call_in_a_task_gets_past_a_gate),
        GPU_CASE(a_free_gets_past_a_gate),
        GPU_CASE(making_a_partition_gets_past_a_gate),
        GPU_CASE(many_closed_gates_leave_the_gpu_a_connection),
        GPU_CASE(a_call_that_covey_cannot_see_gets_past_a_gate),
        GPU_CASE(held_work_gives_up_the_memory_that_a_task_lacks),
        GPU_CASE(more_queues_than_streams_all_get_their_turn),
        GPU_CASE(an_urgent_task_opens_the_gate_that_it_depends_on),
        GPU_CASE(waiting_for_held_work_fails_and_closing_runs_it)};
    if (argc > 1 && strcmp(argv[argc - 1], "cuda") == 0) {
        struct device_identity identities[MAX_DEVICES];
        if (!backend_on_cuda || cuda_driver.list(identities) == 0)
            return SKIPPED;
        backend = backend_on_cuda;
        driver = &cuda_driver;
        argc--;
    }
    return RUN_TESTS(tests);
}
