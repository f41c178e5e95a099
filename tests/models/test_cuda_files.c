/* Functions from files, on a real GPU. cuda_files.sh puts the files in the current folder. */
#include "runtime/harness.h"

#define CREATE(...) try_create(COVEY_IMPLEMENTATION(__VA_ARGS__))
#define RUN(...)                                                                                   \
    (assert_ok(covey_submit(runtime, &COVEY_TASK(kernel, __VA_ARGS__))), wait_for_all())
#define ONE_THREAD .geometry = {.grid = {1}, .block = {1}}

static const char *const files[] = {"functions.ptx", "functions.cubin", "functions.fatbin"};
static covey_kernel *kernel;

static void start_on_cuda(void)
{
    const char *settings[] = {"cuda.devices=1", "cpu.workers=1", "models.load=false",
                              "models.save=false"};
    assert_ok(covey_open(MPI_COMM_WORLD,
                         &COVEY_OPTIONS(.settings = settings, .setting_count = COUNT(settings)),
                         &runtime));
}

static covey_status try_create(covey_implementation implementation)
{
    static char name[] = "a";
    name[0]++;
    return covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = name, COVEY_IMPLEMENTATIONS(&implementation)), &kernel);
}

static covey_status wait_for_all(void)
{
    return covey_wait(runtime, COVEY_WAIT_DEFAULT);
}

static void check_parameters(const char *file)
{
    const struct {
        char tiny;
        double real;
        short small;
    } terms = {1, 20, 300};
    covey_handle *x = HANDLE(.rows = 1);
    assert_ok(CREATE(.file = file, .symbol = "by_members", ONE_THREAD));
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(x)), COVEY_ARGS(terms)));
    assert_ok(CREATE(.file = file, .symbol = "by_struct", ONE_THREAD));
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(x)), COVEY_ARGS(terms)));
    assert_int_equal(value_of(x), 642);
    assert_refused(RUN(COVEY_USES(COVEY_UPDATE(x)), NUMBER(1)), "takes 24 bytes of arguments");

    covey_handle *matrix = HANDLE(.rows = 1001, .columns = 77);
    assert_ok(CREATE(.file = file, .symbol = "by_data"));
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(matrix))));
    assert_int_equal(value_of(matrix), 1);
    assert_ok(CREATE(.file = file, .symbol = "without_parameters"));
    assert_ok(RUN(ON_GPU));
}

static void check_geometry(const char *file)
{
    const size_t shared_bytes = 60 << 10;
    covey_handle *x = HANDLE(.rows = 1);
    assert_ok(CREATE(.file = file, .symbol = "count_threads",
                     .geometry = {{2, 3, 5}, {7, 11, 13}, .shared_bytes = shared_bytes}));
    assert_ok(RUN(COVEY_USES(COVEY_UPDATE(x)), COVEY_ARGS(shared_bytes)));
    assert_int_equal(value_of(x), 2 * 3 * 5 * 7 * 11 * 13);
}

TEST(each_format_runs)
{
    start_on_cuda();
    for (size_t i = 0; i < COUNT(files); i++) {
        check_parameters(files[i]);
        check_geometry(files[i]);
    }
}

TEST(mistakes_are_named_and_leave_the_gpu_usable)
{
    start_on_cuda();
    for (size_t i = 0; i < COUNT(files); i++)
        assert_refused(CREATE(.file = files[i], .symbol = "mangled"), "extern \"C\"");
    assert_fails(CREATE(.file = "text.ptx", .symbol = "f"), COVEY_ERROR_DEVICE, "not PTX");
    assert_fails(CREATE(.file = "faulty.ptx", .symbol = "by_data"), COVEY_ERROR_DEVICE, "retire");
    covey_status foreign = CREATE(.file = "sm_75.cubin", .symbol = "axpy");
    assert_fails(foreign ? foreign : CREATE(.file = "sm_80.cubin", .symbol = "axpy"),
                 COVEY_ERROR_DEVICE, "that this GPU can run");

    assert_ok(CREATE(.file = files[0], .symbol = "by_data", .geometry = {.block = {2048}}));
    assert_fails(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1)))), COVEY_ERROR_DEVICE, "2048x1x1");
    assert_ok(CREATE(.file = files[0], .symbol = "by_data", .geometry = {.shared_bytes = 1 << 30}));
    assert_fails(RUN(COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1)))), COVEY_ERROR_DEVICE,
                 "less shared memory");
    check_geometry(files[0]);
}

/* One takes thousands of times as long as the other. */
TEST(the_faster_function_is_learned)
{
    enum { TASKS = 300 };
    start_on_cuda();
    covey_implementation slow =
        COVEY_IMPLEMENTATION(.file = files[0], .symbol = "count_slowly", ONE_THREAD);
    covey_implementation quick =
        COVEY_IMPLEMENTATION(.file = files[1], .symbol = "count_quickly", ONE_THREAD);
    assert_ok(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "count", COVEY_IMPLEMENTATIONS(&slow, &quick)), &kernel));
    static int64_t counts[2];
    covey_handle *x = HANDLE(.rows = 2, .ptr = counts);
    for (int i = 0; i < TASKS; i++)
        assert_ok(covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)))));
    WAIT();
    print_message("%d of %d tasks ran slowly\n", (int)counts[0], TASKS);
    assert_int_equal(counts[0] + counts[1], TASKS);
    assert_in_range(counts[0], 1, TASKS / 5);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(each_format_runs),
        CASE(mistakes_are_named_and_leave_the_gpu_usable),
        CASE(the_faster_function_is_learned),
    };
    return RUN_TESTS(tests);
}
