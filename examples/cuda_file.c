/* A plain C program that uses the GPU: y += 3 x, by a function in a PTX, cubin or fatbin file. */
#include "check.h"

#include <covey/covey.h>
#include <stdio.h>

enum { COUNT = 1000 };

struct axpy_args {
    float factor;
    unsigned count;
};

static int axpy_cpu(const covey_call *call)
{
    const struct axpy_args *args = call->args;
    const float *x = call->data[0].ptr;
    float *y = call->data[1].ptr;
    for (unsigned i = 0; i < args->count; i++)
        y[i] += args->factor * x[i];
    return 0;
}

static covey_handle *wrap(covey_runtime *runtime, float *values)
{
    covey_handle *handle;
    check(covey_handle_create(
        runtime, &COVEY_HANDLE(.ptr = values, .rows = COUNT, .element_size = sizeof *values),
        &handle));
    return handle;
}

int main(int argc, char **argv)
{
    static float x[COUNT];
    static float y[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = (float)i;

    covey_runtime *runtime;
    MPI_Init(&argc, &argv);
    check(covey_open(MPI_COMM_WORLD, NULL, &runtime));

    /* By default the grid has a thread for each element of the task's first handle. */
    covey_implementation from_file =
        COVEY_IMPLEMENTATION(.file = argc > 1 ? argv[1] : "cuda_file.ptx", .symbol = "axpy",
                             .geometry = {.block = {128}});
    covey_kernel *axpy;
    check(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "axpy", .cpu = axpy_cpu, COVEY_IMPLEMENTATIONS(&from_file)),
        &axpy));

    /* Left to itself, Covey would learn to keep so small a task on a CPU. */
    bool has_gpu = covey_worker_count(runtime, COVEY_KIND_GPU) > 0;
    struct axpy_args args = {3, COUNT};
    covey_use uses[] = {COVEY_READ(wrap(runtime, x)), COVEY_UPDATE(wrap(runtime, y))};
    check(covey_submit(runtime, &COVEY_TASK(axpy, .uses = uses, .use_count = 2, COVEY_ARGS(args),
                                            .kind = has_gpu ? COVEY_KIND_GPU : COVEY_KIND_CPU)));
    check(covey_close(runtime));
    printf("y ends in %g, by a %s\n", y[COUNT - 1], has_gpu ? "GPU" : "CPU");
    MPI_Finalize();
    for (int i = 0; i < COUNT; i++)
        if (y[i] != args.factor * x[i])
            return 1;
    return 0;
}
