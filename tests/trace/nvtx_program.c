/* The tasks whose ranges nvtx.sh checks: many short ones on a CPU, then one on a test device. */
#include "runtime/harness.h"

#include <stdio.h>

enum { TASKS = 300 };

static int on_cpu(const covey_call *call)
{
    (void)call;
    return puts("range has the kernel") < 0;
}

static int on_gpu(const covey_call *call)
{
    puts("range has the launch");
    return test_device_launch(call, increment);
}

TEST(run_tasks)
{
    covey_kernel *kernel;
    start_with_gpus(1, "");
    assert_ok(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "st\xc3\xa9p", .cpu = on_cpu, .cuda = on_gpu), &kernel));
    covey_handle *x = HANDLE(.rows = 1);
    for (int i = 0; i <= TASKS; i++)
        assert_ok(covey_submit(runtime,
                               &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)),
                                           .kind = i < TASKS ? COVEY_KIND_CPU : COVEY_KIND_GPU)));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(run_tasks)};
    return RUN_TESTS(tests);
}
