/* Functions from files, on the test device. */
#include "runtime/harness.h"
#include "runtime/test_loader.h"

/* The test device needs only that it can be read. */
#define ANY_FILE "/proc/self/exe"

struct numbers {
    int64_t term;
    int16_t small;
    int8_t tiny;
};

static int add_to_first(const covey_call *call)
{
    const struct {
        int64_t *first;
        struct numbers numbers;
    } *parameters = call->args;
    *parameters->first +=
        parameters->numbers.term + parameters->numbers.small + parameters->numbers.tiny;
    return 0;
}

static int increment_all(const covey_call *call)
{
    return increment(&(covey_call){.data = call->args, .data_count = 1});
}

static const struct test_function functions[] = {
    {"by_members", add_to_first, {sizeof(void *), 8, 2, 1}},
    {"by_struct", add_to_first, {sizeof(void *), sizeof(struct numbers)}},
    {"by_data", increment_all, {sizeof(covey_data)}},
    {"by_int", NULL, {sizeof(int)}},
    {0}};

#define CREATE(...) try_create(COVEY_IMPLEMENTATION(__VA_ARGS__))
#define LOAD(...) (start_with_gpus(2, ""), assert_ok(CREATE(.file = ANY_FILE, __VA_ARGS__)))
#define RUN(...)                                                                                   \
    (assert_ok(covey_submit(runtime, &COVEY_TASK(kernel, __VA_ARGS__))), wait_for_all())

static covey_kernel *kernel;

static covey_status try_create(covey_implementation implementation)
{
    test_loader.functions = functions;
    return covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "k", COVEY_IMPLEMENTATIONS(&implementation)), &kernel);
}

static covey_status wait_for_all(void)
{
    return covey_wait(runtime, COVEY_WAIT_DEFAULT);
}

TEST(arguments_arrive_whole_or_member_by_member_on_each_gpu)
{
    const struct numbers numbers = {100, 20, 3};
    for (int i = 0; i < 2; i++) {
        LOAD(.symbol = functions[i].name);
        covey_handle *x = HANDLE(.rows = 1);
        for (int gpu = 0; gpu < 2; gpu++)
            assert_ok(RUN(COVEY_USES(COVEY_UPDATE(x)), COVEY_ARGS(numbers), .gpu = COVEY_GPU(gpu)));
        assert_int_equal(value_of(x), 246);
        assert_int_equal(test_loader.loaded, 2);
    }
    stop(NULL);
    assert_int_equal(test_loader.loaded, 0);
}

static void expect_geometry(covey_geometry expected)
{
    assert_memory_equal(&test_loader.geometry, &expected, sizeof expected);
}

TEST(the_default_grid_covers_the_first_use)
{
    LOAD(.symbol = "by_data");
    covey_handle *x = HANDLE(.rows = 171, .columns = 3);
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(x))));
    expect_geometry((covey_geometry){.grid = {3, 1, 1}, .block = {256, 1, 1}});
    assert_int_equal(value_of(x), 1);

    LOAD(.symbol = "by_data", .geometry = {.block = {8, 4}});
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 65)))));
    expect_geometry((covey_geometry){.grid = {9, 1, 1}, .block = {8, 4, 1}});

    LOAD(.symbol = "by_data", .geometry = {.grid = {5, 0, 2}, .shared_bytes = 64});
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1)))));
    expect_geometry((covey_geometry){.grid = {5, 1, 2}, .block = {256, 1, 1}, .shared_bytes = 64});
}

static int block_for_each_row_but_one(const covey_call *call, covey_geometry *geometry)
{
    geometry->grid[0] = call->data[0].rows - 1;
    return call->data[0].rows == 13 ? 13 : 0;
}

TEST(configure_shapes_skips_or_fails_a_task)
{
    LOAD(.symbol = "by_data", .configure = block_for_each_row_but_one);
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 8)))));
    expect_geometry((covey_geometry){.grid = {7, 1, 1}, .block = {256, 1, 1}});
    covey_handle *x = HANDLE(.rows = 1);
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(x))));
    assert_int_equal(value_of(x), 0);
    assert_fails(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 13)))), COVEY_ERROR_TASK,
                 "returned 13");
}

TEST(a_missing_file_or_function_is_named)
{
    start_with_gpus(1, "");
    assert_refused(CREATE(.file = "absent.ptx", .symbol = "by_data"),
                   "kernel \"k\" on rank 0: cannot load \"by_data\" from absent.ptx: No such file");
    assert_refused(CREATE(.file = ".", .symbol = "by_data"), "not a regular file");
    assert_refused(CREATE(.file = ANY_FILE, .symbol = "absent"), "cannot load \"absent\" from");
    assert_ok(CREATE(.file = ANY_FILE, .symbol = "by_data"));
}

TEST(a_task_that_does_not_fit_the_parameters_fails)
{
    LOAD(.symbol = "by_members");
    const char too_long[17] = {0};
    assert_refused(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))), NUMBER(1)),
                   "\"by_members\" does not fit: after the task's 1 uses it takes 11 bytes of "
                   "arguments, but the task has 8");
    assert_refused(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))), COVEY_ARGS(too_long)),
                   "the task has 17");
    LOAD(.symbol = "by_int");
    covey_handle *x = HANDLE(.rows = 1);
    assert_refused(RUN(COVEY_USES(COVEY_READ(x))), "parameter 1 has 4 bytes");
    assert_refused(RUN(COVEY_USES(COVEY_READ(x), COVEY_READ(x))), "the task has 2 uses");
}

TEST(a_pointer_cannot_stand_for_strided_data)
{
    LOAD(.symbol = "by_struct");
    void *memory;
    assert_ok(covey_allocate(runtime, COVEY_GPU(0), 8 * sizeof(int64_t), &memory));
    covey_handle *x =
        HANDLE(.rows = 2, .columns = 2, .stride = 4, .ptr = memory, .memory = COVEY_GPU(0));
    const struct numbers numbers = {0};
    assert_refused(RUN(COVEY_USES(COVEY_READ(x)), COVEY_ARGS(numbers), .gpu = COVEY_GPU(0)),
                   "strided data needs a covey_data");
}

TEST(a_launch_that_is_refused_gives_its_geometry)
{
    LOAD(.symbol = "by_data", .geometry = {.block = {2048}});
    assert_fails(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1)))), COVEY_ERROR_DEVICE,
                 "1x1x1 blocks of 2048x1x1 threads");
    LOAD(.symbol = "by_data", .geometry = {.grid = {(size_t)1 << 32}});
    assert_refused(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1)))), "a number is above");
}

TEST(without_a_gpu_the_file_is_not_needed)
{
    start("");
    const covey_implementation absent = COVEY_IMPLEMENTATION(.file = "absent", .symbol = "f");
    covey_handle *x = HANDLE(.rows = 1);
    assert_ok(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "both", .cpu = increment, COVEY_IMPLEMENTATIONS(&absent)),
        &kernel));
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(x))));
    assert_int_equal(value_of(x), 1);
    assert_ok(try_create(absent));
    assert_refused(covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)))),
                   "the rank has no GPU");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(arguments_arrive_whole_or_member_by_member_on_each_gpu),
        CASE(the_default_grid_covers_the_first_use),
        CASE(configure_shapes_skips_or_fails_a_task),
        CASE(a_missing_file_or_function_is_named),
        CASE(a_task_that_does_not_fit_the_parameters_fails),
        CASE(a_pointer_cannot_stand_for_strided_data),
        CASE(a_launch_that_is_refused_gives_its_geometry),
        CASE(without_a_gpu_the_file_is_not_needed),
    };
    return RUN_TESTS(tests);
}
