/* A user's mistake gets a status and a message that names it. */
#include "runtime/harness.h"

#define TRY_HANDLE(...)                                                                            \
    covey_handle_create(runtime, &COVEY_HANDLE(.element_size = 1, __VA_ARGS__), &handle)
#define TRY_KERNEL(...) covey_kernel_create(runtime, &COVEY_KERNEL(__VA_ARGS__), &kernel)
#define TRY_ACQUIRE(...) covey_acquire(x, &COVEY_ACCESS(__VA_ARGS__), &hold)
#define TRY_ARRAY(...)                                                                             \
    covey_array_create(                                                                            \
        runtime, &COVEY_ARRAY(.name = "A", .rows = 4, .element_size = 1, __VA_ARGS__), &array)

TEST(null_is_refused_by_name)
{
    start("");
    covey_hold *hold;
    covey_array *array;
    void *ptr;
    assert_refused(covey_open(MPI_COMM_WORLD, NULL, NULL), "runtime is NULL");
    assert_refused(covey_wait(NULL, COVEY_WAIT_DEFAULT), "runtime is NULL");
    assert_refused(covey_progress(NULL), "runtime is NULL");
    assert_refused(covey_submit(runtime, NULL), "task is NULL");
    assert_refused(covey_submit(runtime, &COVEY_TASK(NULL)), "kernel is NULL");
    assert_refused(covey_kernel_create(runtime, NULL, NULL), "kernel is NULL");
    assert_refused(covey_handle_create(runtime, NULL, NULL), "handle is NULL");
    assert_refused(covey_array_create(runtime, NULL, &array), "spec is NULL");
    assert_refused(covey_acquire(NULL, NULL, &hold), "handle is NULL");
    assert_refused(covey_acquire_start(HANDLE(.rows = 1), NULL, NULL), "hold is NULL");
    assert_refused(covey_prefetch(NULL, NULL), "handle is NULL");
    assert_refused(covey_hold_test(NULL, NULL), "hold is NULL");
    assert_refused(covey_hold_wait(NULL), "hold is NULL");
    assert_refused(covey_allocate(NULL, COVEY_HOST, 1, &ptr), "runtime is NULL");
    assert_refused(covey_stats_query(runtime, NULL), "stats is NULL");
    assert_refused(covey_setting(runtime, NULL, NULL), "name is NULL");
}

TEST(destructors_and_queries_accept_null)
{
    start("");
    assert_ok(covey_close(NULL));
    assert_ok(covey_handle_destroy(NULL));
    assert_ok(covey_array_destroy(NULL));
    assert_ok(covey_release(NULL));
    assert_ok(covey_free(runtime, NULL));
    assert_true(covey_rank(NULL) == -1 && covey_rank_count(NULL) == 0);
    assert_true(covey_handle_owner(NULL) == -1);
    assert_true(covey_array_tiles_down(NULL) == 0 && covey_array_tiles_across(NULL) == 0);
    assert_null(covey_tile(NULL, 0, 0));
    assert_null(covey_hold_data(NULL));
}

TEST(bad_tasks_are_refused_and_never_run)
{
    start("");
    covey_handle *x = HANDLE(.rows = 1);
    assert_refused(TRY(note, COVEY_USES(COVEY_READ(x), COVEY_READ(NULL))), "use 1 is NULL");
    assert_refused(TRY(note, COVEY_USES({x, (covey_mode)0})), "mode of use 0");
    assert_refused(TRY(note, .use_count = 2), "`uses`");
    assert_refused(TRY(note, .args_size = 8), "`args`");
    assert_refused(TRY(note, .home = COVEY_RANK(1)), "there are 1 ranks");
    assert_refused(TRY(note, .home = COVEY_RANK(-1)), "COVEY_RANK(-1), but there are");
    assert_refused(TRY(note, .home = 1), "write COVEY_RANK(1)");
    assert_refused(TRY(note, .kind = (covey_kind)3), "covey_kind");
    assert_refused(TRY(note, ON_CPU, .gpu = COVEY_GPU(0)), "`gpu`");
    assert_refused(TRY(note, COVEY_USES(COVEY_READ(covey_placeholder(runtime, 0)))), "placeholder");
    assert_refused(covey_wait(runtime, (covey_wait_mode)2), "covey_wait_mode");
    WAIT();
    assert_int_equal(seen.note_count, 0);
}

TEST(a_task_needs_a_worker_that_can_run_it)
{
    start("");
    covey_kernel *kernel;
    assert_refused(TRY(note, ON_GPU),
                   "\"note\": it is restricted to GPUs, and the rank has no GPU");
    assert_refused(TRY(note, .gpu = COVEY_GPU(40)), "GPU 40");
    assert_ok(TRY_KERNEL(.name = "only gpu", .cuda = note));
    assert_refused(covey_submit(runtime, &COVEY_TASK(kernel)), "no cpu function");
    assert_ok(TRY_KERNEL(.name = "only cpu", .cpu = note));
    assert_refused(covey_submit(runtime, &COVEY_TASK(kernel, ON_GPU)), "no cuda function");
}

TEST(bad_kernels_are_refused)
{
    start("");
    covey_kernel *kernel;
    assert_refused(TRY_KERNEL(.cpu = note), "name");
    assert_refused(TRY_KERNEL(.name = "\xff", .cpu = note), "UTF-8");
    assert_refused(TRY_KERNEL(.name = "k"), "neither");
    assert_ok(TRY_KERNEL(.name = "k", .cpu = note));
    assert_refused(TRY_KERNEL(.name = "k", .cpu = set), "already a kernel \"k\"");
}

TEST(bad_handles_are_refused)
{
    char buffer[8];
    start("");
    covey_handle *handle = NULL;
    assert_refused(TRY_HANDLE(.name = "x", .rows = 2, .stride = 1), "stride of handle \"x\"");
    assert_refused(TRY_HANDLE(.rows = SIZE_MAX / 2, .columns = 4), "too large");
    assert_refused(covey_handle_create(runtime, &COVEY_HANDLE(.rows = 1), &handle), "element_size");
    covey_array *array;
    assert_refused(covey_array_create(runtime, &COVEY_ARRAY(.rows = 1), &array), "element_size");
    assert_refused(TRY_HANDLE(.key = 1), "lacks `is_shared`");
    assert_refused(TRY_HANDLE(.is_shared = true, .owner = 1), "there are 1 ranks");
    assert_refused(TRY_HANDLE(.rows = 8, .ptr = buffer, .memory = COVEY_GPU(0)), "GPU 0");
    assert_null(handle);
    assert_ok(TRY_HANDLE(.name = "first", .is_shared = true, .key = 9));
    for (int attempt = 0; attempt < 2; attempt++)
        assert_refused(TRY_HANDLE(.is_shared = true, .key = 9), "in use by handle \"first\"");
}

TEST(bad_acquires_are_refused)
{
    start("");
    covey_handle *x = HANDLE(.rows = 1);
    covey_hold *hold;
    assert_refused(TRY_ACQUIRE(.mode = (covey_mode)4), "mode");
    assert_refused(TRY_ACQUIRE(.memory = COVEY_GPU(0)), "GPU 0");
    assert_refused(TRY_ACQUIRE(.home = COVEY_RANK(1)), "there are 1 ranks");
    assert_refused(covey_acquire(covey_placeholder(runtime, 0), NULL, &hold), "placeholder");
    assert_refused(covey_prefetch(x, &COVEY_ACCESS(.mode = COVEY_MODE_WRITE)), "only reads");
}

static int absent_owner(size_t row, size_t column, void *context)
{
    (void)context;
    return (int)(row + column);
}

TEST(bad_arrays_are_refused)
{
    char buffer[8];
    start("");
    covey_array *array = NULL;
    assert_refused(TRY_ARRAY(.grid_rows = 2), "\"A\": a grid of 2");
    assert_refused(TRY_ARRAY(.grid_columns = -1), "does not fit");
    assert_refused(TRY_ARRAY(.grid_rows = 1, .is_private = true), "only one of");
    assert_refused(TRY_ARRAY(.ptr = buffer, .stride = 3), "stride is 3");
    assert_refused(TRY_ARRAY(.ptr = buffer, .memory = COVEY_GPU(0)), "GPU 0");
    assert_refused(TRY_ARRAY(.columns = SIZE_MAX, .tile_columns = 1), "more than the limit");
    assert_refused(TRY_ARRAY(.columns = SIZE_MAX / 2), "too large");
    assert_refused(TRY_ARRAY(.tile_rows = 2, .owner = absent_owner), "tile (1, 0) of \"A\" is 1");
    assert_null(array);
    assert_ok(TRY_ARRAY(.tile_rows = 2));
    assert_refused(covey_handle_destroy(covey_tile(array, 0, 0)), "with its array");
}

static void *make_the_openers_calls(void *shared)
{
    const char *reason = "the thread that opened the runtime";
    covey_handle *handle;
    covey_array *array;
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_STATE, reason);
    assert_fails(covey_close(runtime), COVEY_ERROR_STATE, reason);
    assert_fails(TRY(note, COVEY_USES(COVEY_READ(shared))), COVEY_ERROR_STATE, reason);
    assert_fails(TRY_HANDLE(.is_shared = true, .key = 9), COVEY_ERROR_STATE, reason);
    assert_fails(TRY_ARRAY(.columns = 1), COVEY_ERROR_STATE, reason);
    assert_fails(covey_handle_destroy(shared), COVEY_ERROR_STATE, reason);
    return NULL;
}

static int misbehave(const covey_call *call)
{
    covey_handle *x = *(covey_handle *const *)call->args;
    covey_hold *hold;
    make_the_openers_calls(x);
    assert_fails(covey_acquire(x, NULL, &hold), COVEY_ERROR_STATE, "a kernel cannot wait");
    covey_runtime *inner;
    assert_fails(covey_open(MPI_COMM_SELF, NULL, &inner), COVEY_ERROR_STATE,
                 "a kernel cannot wait");
    return 0;
}

TEST(kernels_and_other_threads_cannot_make_the_openers_calls)
{
    start("cpu.workers=1");
    covey_handle *shared[] = {shared_handle(0, 1, NULL)};
    on_thread(make_the_openers_calls, shared[0]);
    SUBMIT(misbehave, COVEY_ARGS(shared));
    WAIT();
    assert_int_equal(stats().tasks, 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(null_is_refused_by_name),
        CASE(destructors_and_queries_accept_null),
        CASE(bad_tasks_are_refused_and_never_run),
        CASE(a_task_needs_a_worker_that_can_run_it),
        CASE(bad_kernels_are_refused),
        CASE(bad_handles_are_refused),
        CASE(bad_acquires_are_refused),
        CASE(bad_arrays_are_refused),
        CASE(kernels_and_other_threads_cannot_make_the_openers_calls),
    };
    return RUN_TESTS(tests);
}
