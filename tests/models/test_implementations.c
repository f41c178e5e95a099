/* Kernels with several implementations, in a runtime. The test device's times are made up. */
#include "runtime/harness.h"

enum { TASKS = 100 };

static atomic_int runs[2];

/* An argument of 0 suits the first, and 1 the second. */
static int run_as(const covey_call *call, int which)
{
    if (call->stream)
        test_device_spend(*(const int64_t *)call->args == which ? 100 : 5000);
    runs[which]++;
    return increment(call);
}

static int first(const covey_call *call)
{
    return run_as(call, 0);
}

static int second(const covey_call *call)
{
    return run_as(call, 1);
}

static int launch_first(const covey_call *call)
{
    return test_device_launch(call, first);
}

static int launch_second(const covey_call *call)
{
    return test_device_launch(call, second);
}

static uint64_t by_argument(const covey_call *call)
{
    return *(const uint64_t *)call->args;
}

static covey_kernel *create_twofold(void)
{
    covey_kernel *kernel = NULL;
    assert_ok(covey_kernel_create(
        runtime,
        &COVEY_KERNEL(.name = "twofold", .cpu = first, .cuda = launch_first,
                      .category = by_argument,
                      COVEY_IMPLEMENTATIONS(&COVEY_IMPLEMENTATION(.cuda = launch_second),
                                            &COVEY_IMPLEMENTATION(.cpu = second))),
        &kernel));
    return kernel;
}

/* Returns how many ran the second implementation. */
static int run_tasks(covey_kernel *kernel, covey_kind kind, int64_t argument)
{
    covey_handle *x = HANDLE(.rows = 4);
    runs[0] = runs[1] = 0;
    for (int i = 0; i < TASKS; i++) {
        assert_ok(covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)),
                                                    NUMBER(argument), .kind = kind)));
        WAIT_FOR_COMPLETION();
    }
    assert_int_equal(value_of(x), TASKS);
    return runs[1];
}

TEST(each_category_learns_its_fastest)
{
    start_with_gpus(1, "");
    covey_kernel *kernel = create_twofold();
    assert_in_range(run_tasks(kernel, COVEY_KIND_GPU, 1), TASKS - 15, TASKS - 1);
    assert_in_range(run_tasks(kernel, COVEY_KIND_GPU, 0), 1, 15);
    assert_in_range(run_tasks(kernel, COVEY_KIND_GPU, 1), TASKS - 3, TASKS);
}

TEST(cpus_try_each)
{
    start("");
    assert_in_range(run_tasks(create_twofold(), COVEY_KIND_CPU, 0), 2, TASKS - 2);
}

TEST(a_reproducible_run_keeps_to_the_first)
{
    start_with_gpus(1, "node.reproducible=true");
    covey_kernel *kernel = create_twofold();
    assert_int_equal(run_tasks(kernel, COVEY_KIND_GPU, 1), 0);
    assert_int_equal(run_tasks(kernel, COVEY_KIND_CPU, 1), 0);
}

TEST(a_policy_may_force_one)
{
    start_with_gpus(1, "node.policy=dmda policy.implementation=first");
    covey_kernel *kernel = create_twofold();
    assert_int_equal(run_tasks(kernel, COVEY_KIND_GPU, 1), 0);
    assert_int_equal(run_tasks(kernel, COVEY_KIND_CPU, 1), 0);
}

static covey_status try_create(const covey_implementation *one, const covey_implementation *other)
{
    covey_kernel *kernel;
    return covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "k", COVEY_IMPLEMENTATIONS(one, other)), &kernel);
}

TEST(a_faulty_implementation_is_named)
{
    start("");
    const covey_implementation *good = &COVEY_IMPLEMENTATION(.cpu = first, .name = "good");
    assert_refused(try_create(good, NULL),
                   "implementations[1] of kernel \"k\" on rank 0: it is NULL");
    assert_refused(try_create(good, good), "named \"good\" too");
    assert_refused(try_create(good, &(covey_implementation){.cpu = first}), "size");
    assert_refused(try_create(good, &COVEY_IMPLEMENTATION(.name = "x")), "exactly one of");
    assert_refused(try_create(good, &COVEY_IMPLEMENTATION(.cpu = first, .cuda = first)),
                   "exactly one of");
    assert_refused(try_create(good, &COVEY_IMPLEMENTATION(.cpu = first, .name = "")), "1 to 31");
    assert_refused(try_create(good, &COVEY_IMPLEMENTATION(.file = "f")), "names no function");
    assert_refused(try_create(good, &COVEY_IMPLEMENTATION(.cuda = first, .symbol = "f")),
                   "only with a file");
    assert_ok(try_create(good, &COVEY_IMPLEMENTATION(.cuda = first, .name = "good")));
}

TEST(their_number_is_limited)
{
    start("");
    const covey_implementation *one = &COVEY_IMPLEMENTATION(.cpu = first);
    const covey_implementation *all[COVEY_MAX_IMPLEMENTATIONS];
    for (size_t i = 0; i < COUNT(all); i++)
        all[i] = one;
    covey_kernel_spec spec = COVEY_KERNEL(.name = "k", .cpu = first, .implementations = all,
                                          .implementation_count = COUNT(all));
    covey_kernel *kernel;
    assert_refused(covey_kernel_create(runtime, &spec, &kernel), "at most 16");
    spec.cpu = NULL;
    assert_ok(covey_kernel_create(runtime, &spec, &kernel));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(each_category_learns_its_fastest),      CASE(cpus_try_each),
        CASE(a_reproducible_run_keeps_to_the_first), CASE(a_policy_may_force_one),
        CASE(a_faulty_implementation_is_named),      CASE(their_number_is_limited),
    };
    return RUN_TESTS(tests);
}
