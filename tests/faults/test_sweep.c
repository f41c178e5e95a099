/* Runs one program again and again, and each time fails another of the last rank's allocations.
 * A call that fails must say why, and must work when it is repeated. A wait that succeeds must have
 * the right results. */
#include "faults/scarcity.h"
#include "runtime/harness.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 600, TILES = 4, GUESTS = 6 };

static struct {
    covey_kernel *increment;
    covey_kernel *add;
    covey_kernel *dawdle;
    covey_array *array;
    covey_handle *sum;
    covey_handle *own[GUESTS];
    int64_t tiles[2 * ROWS * TILES];
    int64_t values[GUESTS][ROWS];
    int64_t total[ROWS];
    atomic_int callbacks;
} program;

static int refusals; /* In the whole sweep. */
static int failed_waits;

static bool names_scarcity(covey_status status)
{
    if (status == COVEY_OK)
        return false;
    if (!strstr(covey_error(), "memory") && !strstr(covey_error(), "no room"))
        assert_ok(status);
    return true;
}

#define REPEAT(call)                                                                               \
    for (int attempt = 0; scarcity_forget(), names_scarcity(call); refusals++)                     \
    assert_int_equal(attempt++, 0)
#define RUN(...) REPEAT(covey_submit(runtime, &COVEY_TASK(__VA_ARGS__)))

static int add(const covey_call *call)
{
    for (size_t i = 0; i < ROWS; i++)
        *element(&call->data[0], i) += *element(&call->data[1], i);
    return 0;
}

static int dawdle(const covey_call *call)
{
    nap(rank_count > 1);
    return increment(call);
}

static int increment_on_gpu(const covey_call *call)
{
    return test_device_launch(call, increment);
}

static void count_callback(void *context, covey_status status)
{
    (void)context;
    program.callbacks += status == COVEY_OK;
}

static void *place_tile(size_t tile, size_t column, size_t *stride, void *context)
{
    (void)column;
    (void)context;
    *stride = ROWS;
    return &program.tiles[tile * 2 * ROWS];
}

static void create_objects(void)
{
    REPEAT(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "increment", .cpu = increment, .cuda = increment_on_gpu),
        &program.increment));
    REPEAT(covey_kernel_create(runtime, &COVEY_KERNEL(.name = "add", .cpu = add), &program.add));
    REPEAT(covey_kernel_create(runtime,
                               &COVEY_KERNEL(.name = "dawdle", .cpu = dawdle, .is_movable = true),
                               &program.dawdle));
    REPEAT(covey_array_create(runtime,
                              &COVEY_ARRAY(.name = "A", .rows = TILES * ROWS / 2,
                                           .tile_rows = ROWS / 2, .columns = 2,
                                           .element_size = sizeof(int64_t), .tile_ptr = place_tile),
                              &program.array));
    REPEAT(covey_handle_create(runtime,
                               &COVEY_HANDLE(.name = "sum", .rows = ROWS,
                                             .element_size = sizeof(int64_t), .is_shared = true,
                                             .ptr = program.total, .combine = program.add),
                               &program.sum));
    for (int i = 0; i < GUESTS; i++)
        REPEAT(covey_handle_create(
            runtime,
            &COVEY_HANDLE(.rows = ROWS, .element_size = sizeof(int64_t), .ptr = program.values[i]),
            &program.own[i]));
}

/* Every tile ends as 2, and the sum as twice the number of tiles. */
static void submit_shared_tasks(void)
{
    REPEAT(covey_submit_each(
        runtime,
        &COVEY_TASK(program.increment, COVEY_USES(COVEY_UPDATE(covey_each(program.array))), ON_GPU),
        NULL));
    for (size_t i = 0; i < TILES; i++) {
        covey_handle *tile = covey_tile(program.array, i, 0);
        int home = COVEY_RANK((int)(i / 2) % rank_count);
        RUN(program.increment, COVEY_USES(COVEY_UPDATE(tile)), .home = home,
            .kind = i % 3 ? COVEY_KIND_GPU : COVEY_KIND_CPU);
        RUN(program.add, COVEY_USES(COVEY_REDUCE(program.sum), COVEY_READ(tile)), .home = home);
    }
}

/* Adds one to it. */
static void split_and_join(covey_handle *handle)
{
    covey_array *pieces;
    REPEAT(covey_handle_split(handle, ROWS / 2, 1, &pieces));
    REPEAT(covey_handle_move(covey_tile(pieces, 0, 0), rank_count - 1));
    REPEAT(covey_submit_each(
        runtime, &COVEY_TASK(program.increment, COVEY_USES(COVEY_UPDATE(covey_each(pieces)))),
        NULL));
    REPEAT(covey_array_join(pieces));
}

/* Adds three to the first handle of the rank's own. */
static void use_the_rest(void)
{
    covey_handle *handle = program.own[0];
    covey_context *context;
    covey_queue *queue;
    covey_event *event;
    covey_hold *hold;
    void *ptr;
    REPEAT(covey_context_create(
        runtime, &COVEY_CONTEXT(.name = "part", COVEY_CPUS(0), COVEY_GPUS(0)), &context));
    REPEAT(covey_queue_create(runtime, &COVEY_QUEUE(.name = "queue"), &queue));
    REPEAT(covey_allocate(runtime, COVEY_GPU(0), 1, &ptr));
    RUN(program.increment, COVEY_USES(COVEY_UPDATE(handle)), .context = context, .event = &event);
    RUN(program.increment, COVEY_USES(COVEY_UPDATE(handle)), .queue = queue, COVEY_AFTER(event),
        ON_GPU);
    RUN(program.increment, COVEY_USES(COVEY_SCRATCH(handle), COVEY_COMMUTE(handle)),
        .callback = count_callback);
    REPEAT(covey_event_destroy(event));
    REPEAT(covey_handle_resize(handle, &COVEY_HANDLE(.rows = ROWS, .ptr = program.values[0])));
    REPEAT(covey_acquire_start(handle, NULL, &hold));
    assert_ok(covey_release(hold));
}

static void expect_all(const int64_t *values, size_t count, int64_t expected)
{
    for (size_t i = 0; i < count; i++)
        assert_int_equal(values[i], expected);
}

static void check_results(int busy_rank)
{
    for (size_t i = 0; i < 2 * (size_t)TILES; i++)
        expect_all(&program.tiles[i * ROWS], ROWS / 2, (int)(i / 2) % rank_count == rank ? 2 : 0);
    expect_all(program.total, ROWS, rank == 0 ? 2 * TILES + 1 : 0);
    for (int i = 0; i < GUESTS; i++)
        expect_all(program.values[i], ROWS, (rank == busy_rank) + (i == 0 ? 3 : 0));
    assert_int_equal(program.callbacks, 1);
}

/* Returns how many tasks migrated to this rank. */
static uint64_t run_program(int busy_rank)
{
    memset(&program, 0, sizeof program);
    REPEAT(try_open(MPI_COMM_WORLD, "cpu.workers=1 cluster.chunk=3000 cluster.horizon=100us",
                    &runtime));
    create_objects();
    submit_shared_tasks();
    split_and_join(program.sum);
    use_the_rest();
    for (int i = 0; rank == busy_rank && i < GUESTS; i++)
        RUN(program.dawdle, COVEY_USES(COVEY_UPDATE(program.own[i])));
    if (names_scarcity(covey_wait(runtime, COVEY_WAIT_DEFAULT)))
        failed_waits++;
    else
        check_results(busy_rank);
    uint64_t migrated = stats().tasks_migrated;
    names_scarcity(try_stop());
    return migrated;
}

TEST(each_allocation_may_fail)
{
    uint64_t migrated = 0;
    long count = 0;
    driver = scarce_driver();
    for (uint64_t struck = 1; struck; count++) {
        test_devices_set((struct test_devices){1, rank, 4 << 20, (uint64_t)count});
        scarcity_arm(rank == rank_count - 1 ? count : -1);
        migrated += run_program((int)count % rank_count);
        struck = sum_over_ranks(scarcity_has_struck());
    }
    print_message("%ld runs, %d calls repeated, %d waits failed\n", count, refusals, failed_waits);
    assert_true(sum_over_ranks((uint64_t)refusals) > 0 && failed_waits > 0);
    assert_true(sum_over_ranks(migrated) > 0 || rank_count == 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(each_allocation_may_fail)};
    return RUN_TESTS(tests);
}
