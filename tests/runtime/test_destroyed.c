/* Objects that are gone, or are another runtime's, get a status. */
#include "base/graveyard.h"
#include "runtime/harness.h"

struct objects {
    covey_handle *handle;
    covey_array *array;
    covey_handle *tile;
    covey_handle *each;
    covey_event *event;
    covey_hold *hold;
    covey_context *context;
    covey_queue *queue;
};

static struct objects create_objects(const char *name)
{
    struct objects made = {.handle = HANDLE(.rows = 1)};
    assert_ok(covey_array_create(
        runtime, &COVEY_ARRAY(.element_size = 1, .rows = 4, .tile_rows = 2), &made.array));
    made.tile = covey_tile(made.array, 1, 0);
    made.each = covey_each(made.array);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(made.handle)), .event = &made.event);
    made.hold = ACQUIRE(made.handle, .mode = COVEY_MODE_READ);
    assert_ok(
        covey_context_create(runtime, &COVEY_CONTEXT(.name = name, COVEY_CPUS(0)), &made.context));
    assert_ok(covey_queue_create(runtime, NULL, &made.queue));
    return made;
}

static void destroy_objects(const struct objects *objects)
{
    assert_ok(covey_release(objects->hold));
    assert_ok(covey_event_destroy(objects->event));
    assert_ok(covey_handle_destroy(objects->handle));
    assert_ok(covey_array_destroy(objects->array));
    assert_ok(covey_queue_destroy(objects->queue));
    assert_ok(covey_context_destroy(objects->context));
}

#define assert_gone(call) assert_refused(call, "has been destroyed")

static void expect_handle_gone(covey_handle *handle)
{
    covey_hold *hold;
    covey_array *pieces;
    assert_gone(TRY(note, COVEY_USES(COVEY_READ(handle))));
    assert_gone(TRY(note, COVEY_USES(COVEY_SCRATCH(handle))));
    assert_gone(covey_acquire(handle, NULL, &hold));
    assert_gone(covey_acquire_start(handle, NULL, &hold));
    assert_gone(covey_prefetch(handle, NULL));
    assert_gone(covey_handle_resize(handle, &COVEY_HANDLE(.rows = 2)));
    assert_gone(covey_handle_rebind(handle, &COVEY_HANDLE(.rows = 2)));
    assert_gone(covey_handle_split(handle, 1, 1, &pieces));
    assert_gone(covey_handle_move(handle, 0));
    assert_gone(covey_handle_drop_copies(handle));
    assert_gone(covey_handle_query(handle, &COVEY_HANDLE_INFO()));
    assert_gone(covey_handle_destroy(handle));
    assert_int_equal(covey_handle_owner(handle), -1);
}

static void expect_array_gone(const struct objects *old)
{
    assert_gone(covey_array_destroy(old->array));
    assert_gone(covey_array_join(old->array));
    assert_gone(covey_array_redistribute(old->array, NULL));
    assert_gone(covey_submit_each(
        runtime, &COVEY_TASK(KERNEL(note), COVEY_USES(COVEY_READ(old->each))), NULL));
    assert_null(covey_tile(old->array, 0, 0));
    assert_int_equal(covey_array_tiles_down(old->array), 0);
    expect_handle_gone(old->tile);
}

static void expect_sharing_gone(covey_context *context, covey_queue *queue)
{
    covey_context *child;
    assert_gone(TRY(note, .context = context));
    assert_gone(covey_context_update(context, &COVEY_CONTEXT(COVEY_CPUS(1))));
    assert_gone(covey_context_query(context, &COVEY_CONTEXT_INFO()));
    assert_gone(covey_context_set_default(runtime, context));
    assert_gone(
        covey_context_create(runtime, &COVEY_CONTEXT(.name = "child", .parent = context), &child));
    assert_gone(covey_queue_create(runtime, &COVEY_QUEUE(.context = context), &queue));
    assert_gone(covey_context_destroy(context));
    assert_gone(TRY(note, .queue = queue));
    assert_gone(covey_queue_suspend(queue));
    assert_gone(covey_queue_wait(queue));
    assert_gone(covey_queue_destroy(queue));
}

/* Beside newer objects, which could have taken their addresses. */
static void expect_all_gone(const struct objects *old)
{
    bool is_ready;
    struct objects newer = create_objects("newer");
    expect_handle_gone(old->handle);
    expect_array_gone(old);
    expect_sharing_gone(old->context, old->queue);
    assert_gone(TRY(note, COVEY_AFTER(old->event)));
    assert_gone(covey_event_wait(old->event));
    assert_gone(covey_event_destroy(old->event));
    assert_refused(covey_hold_test(old->hold, &is_ready), "has been released");
    assert_refused(covey_hold_wait(old->hold), "has been released");
    assert_refused(covey_release(old->hold), "has been released");
    assert_null(covey_hold_data(old->hold));
    assert_int_equal(*held(newer.hold), 1);
    destroy_objects(&newer);
    WAIT();
    assert_int_equal(seen.note_count, 0);
}

TEST(destroyed_objects_are_refused)
{
    start("");
    struct objects old = create_objects("old");
    destroy_objects(&old);
    expect_all_gone(&old);
}

TEST(so_is_a_closed_runtime_with_all_that_it_had)
{
    start("");
    covey_runtime *closed = runtime;
    covey_kernel *kernel = KERNEL(note);
    covey_handle *handle = covey_placeholder(runtime, 0);
    struct objects old = create_objects("old");
    start("");
    expect_all_gone(&old);
    assert_gone(TRY(note, COVEY_USES(COVEY_READ(handle))));
    assert_refused(covey_submit(runtime, &COVEY_TASK(kernel)), "another runtime");
    assert_refused(covey_submit(closed, &COVEY_TASK(kernel)), "has been closed");
    assert_refused(covey_handle_create(closed, NULL, &handle), "has been closed");
    assert_refused(covey_wait(closed, COVEY_WAIT_DEFAULT), "has been closed");
    assert_refused(covey_stats_query(closed, &COVEY_STATS()), "has been closed");
    assert_refused(covey_close(closed), "has been closed");
    assert_int_equal(covey_rank(closed), -1);
    assert_null(covey_worker_at(closed, 0));
}

TEST(it_stays_refused_while_the_graveyard_has_room)
{
    start("");
    covey_handle *first = HANDLE(.rows = 1);
    assert_ok(covey_handle_destroy(first));
    for (int i = 1; i < GRAVES; i++) {
        covey_handle *newer = HANDLE(.rows = 1);
        assert_ptr_not_equal(newer, first);
        assert_ok(covey_handle_destroy(newer));
    }
    expect_handle_gone(first);
}

TEST(objects_of_another_runtime_are_refused)
{
    covey_runtime *other;
    covey_kernel *kernel;
    start("");
    struct objects own = create_objects("own");
    assert_ok(try_open(MPI_COMM_WORLD, "", &other));
    assert_ok(covey_kernel_create(other, &COVEY_KERNEL(.name = "note", .cpu = note), &kernel));
    const covey_task tasks[] = {
        COVEY_TASK(KERNEL(note)), COVEY_TASK(kernel, COVEY_USES(COVEY_READ(own.handle))),
        COVEY_TASK(kernel, COVEY_AFTER(own.event)), COVEY_TASK(kernel, .context = own.context),
        COVEY_TASK(kernel, .queue = own.queue)};
    for (size_t i = 0; i < COUNT(tasks); i++)
        assert_refused(covey_submit(other, &tasks[i]), "another runtime");
    assert_ok(covey_close(other));
    assert_int_equal(seen.note_count, 0);
}

TEST(tasks_that_are_pending_on_a_destroyed_handle_still_run)
{
    int64_t sum = 0;
    start("");
    covey_handle *x = HANDLE(.rows = 1);
    covey_handle *y = HANDLE(.rows = 1, .ptr = &sum);
    SUBMIT(stall, COVEY_USES(COVEY_UPDATE(x)));
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(4));
    SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(y)));
    assert_ok(covey_handle_destroy(x));
    assert_ok(covey_handle_destroy(y));
    for (int i = 0; i < 2 * GRAVES; i++)
        assert_ok(covey_handle_destroy(HANDLE(.rows = 1)));
    seen.gate_is_open = true;
    WAIT();
    assert_int_equal(sum, 4);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(destroyed_objects_are_refused), CASE(so_is_a_closed_runtime_with_all_that_it_had),
        CASE(it_stays_refused_while_the_graveyard_has_room),
        CASE(objects_of_another_runtime_are_refused),
        CASE(tasks_that_are_pending_on_a_destroyed_handle_still_run)};
    return RUN_TESTS(tests);
}
