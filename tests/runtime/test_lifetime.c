/* What opening gives a rank, and what closing takes away. */
#include "runtime/harness.h"

#include <stdlib.h>

static void count_to(covey_runtime *other, int64_t count)
{
    int64_t counter = 0;
    covey_kernel *kernel;
    covey_handle *x;
    assert_ok(
        covey_kernel_create(other, &COVEY_KERNEL(.name = "count", .cpu = increment), &kernel));
    assert_ok(covey_handle_create(
        other, &COVEY_HANDLE(.rows = 1, .element_size = sizeof counter, .ptr = &counter), &x));
    assert_refused(covey_submit(runtime, &COVEY_TASK(kernel)), "another runtime");
    assert_refused(TRY(note, COVEY_USES(COVEY_READ(x))), "another runtime");
    for (int i = 0; i < count; i++)
        assert_ok(covey_submit(other, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)))));
    assert_ok(covey_close(other));
    assert_int_equal(counter, count);
}

TEST(runtimes_come_and_go_beside_a_busy_one)
{
    const char *const settings[] = {"cuda.devices=none"};
    start("");
    SUBMIT(stall, .priority = 0);
    for (int round = 1; round <= 3; round++) {
        covey_runtime *other = NULL;
        assert_ok(covey_open(MPI_COMM_SELF,
                             &COVEY_OPTIONS(.settings = settings, .setting_count = 1), &other));
        count_to(other, 100 + round);
    }
    seen.gate_is_open = true;
    WAIT();
    assert_int_equal(stats().tasks, 1);
}

TEST(an_open_that_cannot_be_met_says_why)
{
    start("");
    covey_runtime *other = NULL;
    assert_refused(try_open(MPI_COMM_NULL, "", &other), "MPI_COMM_NULL");
    assert_fails(try_open(MPI_COMM_SELF, "node.policy=x", &other), COVEY_ERROR_SETTING, "steal");
    assert_fails(try_open(MPI_COMM_SELF, "cuda.devices=1", &other), COVEY_ERROR_SETTING, "no GPU");
    assert_null(other);
}

TEST(workers_and_settings_can_be_looked_up)
{
    start_with_gpus(2, "cpu.workers=3 cuda.memory=64KiB");
    const char *text = "";
    assert_ok(covey_setting(runtime, "cpu.workers", &text));
    assert_string_equal(text, "3");
    assert_int_equal(covey_worker_count(runtime, COVEY_KIND_CPU), 3);
    assert_int_equal(covey_worker_count(runtime, COVEY_KIND_GPU), 2);
    assert_int_equal(covey_worker_count(runtime, COVEY_KIND_ANY), 5);
    for (int i = 0; i < 5; i++) {
        const covey_worker *worker = covey_worker_at(runtime, i);
        bool is_gpu = i >= 3;
        assert_int_equal(worker->kind, is_gpu ? COVEY_KIND_GPU : COVEY_KIND_CPU);
        assert_int_equal(worker->memory, is_gpu ? COVEY_GPU(i - 3) : COVEY_HOST);
        assert_int_equal(worker->cuda_device, is_gpu ? i - 3 : -1);
        assert_int_equal(worker->memory_bytes, is_gpu ? 65536 : 0);
        assert_string_equal(worker->name, is_gpu ? "test device" : "CPU");
    }
    assert_null(covey_worker_at(runtime, -1));
    assert_null(covey_worker_at(runtime, 5));
}

static atomic_int created;
static atomic_int destroyed;

static void *copy_call(const covey_call *call)
{
    covey_call *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *call;
    created++;
    return copy;
}

static void free_call(void *copy)
{
    destroyed++;
    free(copy);
}

static void *create_nothing(const covey_call *call)
{
    (void)call;
    return NULL;
}

static int use_resources(const covey_call *call)
{
    const covey_resource sound = {sizeof sound, "sound", copy_call, free_call};
    const covey_resource faulty = {sizeof faulty, "faulty", create_nothing, free_call};
    const covey_call *first = covey_call_resource(call, &sound);
    bool is_own = first && first->worker == call->worker && first->stream == call->stream;
    return !is_own || covey_call_resource(call, &faulty);
}

TEST(each_worker_or_stream_has_one_resource_until_close)
{
    start_with_gpus(1, "cuda.streams=3");
    covey_kernel *kernel;
    assert_ok(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "use", .cpu = use_resources, .cuda = use_resources),
        &kernel));
    for (int i = 0; i < 200; i++)
        assert_ok(covey_submit(
            runtime, &COVEY_TASK(kernel, .kind = i % 2 ? COVEY_KIND_CPU : COVEY_KIND_GPU)));
    WAIT();
    assert_in_range(created, 2, 2 + 3);
    assert_int_equal(destroyed, 0);
    assert_ok(try_stop());
    assert_int_equal(destroyed, created);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(runtimes_come_and_go_beside_a_busy_one),
        CASE(an_open_that_cannot_be_met_says_why),
        CASE(workers_and_settings_can_be_looked_up),
        CASE(each_worker_or_stream_has_one_resource_until_close),
    };
    return RUN_TESTS(tests);
}
