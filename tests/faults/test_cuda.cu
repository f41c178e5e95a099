/* Errors of a real GPU, in a program that links the CUDA runtime statically, as nvcc does unless
 * it is told otherwise. */
#include <covey/covey.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

enum { SKIPPED = 77, ROWS = 256 };

struct launch {
    unsigned threads;
    size_t offset; /* At which the kernel writes. */
};

static covey_runtime *runtime;
static covey_kernel *kernel;

static void expect(covey_status status, covey_status expected = COVEY_OK, const char *text = "")
{
    if (status == expected && strstr(covey_error(), text))
        return;
    fprintf(stderr, "expected %s (%s), but got %s (%s)\n", covey_status_text(expected), text,
            covey_status_text(status), covey_error());
    exit(EXIT_FAILURE);
}

static __global__ void increment_kernel(int *values)
{
    values[threadIdx.x]++;
}

static int increment_on_gpu(const covey_call *call)
{
    const launch *how = static_cast<const launch *>(call->args);
    increment_kernel<<<1, how->threads, 0, static_cast<cudaStream_t>(call->stream)>>>(
        static_cast<int *>(call->data[0].ptr) + how->offset);
    return 0;
}

static int increment_on_cpu(const covey_call *call)
{
    for (size_t i = 0; i < ROWS; i++)
        static_cast<int *>(call->data[0].ptr)[i]++;
    return 0;
}

static covey_status increment(covey_kind kind, launch how)
{
    static int values[ROWS];
    memset(values, 0, sizeof values);
    covey_handle_spec spec = {sizeof spec, "x", ROWS, 1, sizeof(int), values};
    covey_use use = {nullptr, COVEY_MODE_UPDATE};
    expect(covey_handle_create(runtime, &spec, &use.handle));
    covey_task task = {sizeof task, kernel, &use, 1, &how, sizeof how};
    task.kind = kind;
    expect(covey_submit(runtime, &task));
    covey_status status = covey_wait(runtime, COVEY_WAIT_DEFAULT);
    if (!status && values[ROWS - 1] != 1) {
        fputs("the wait succeeded, and the value is wrong\n", stderr);
        exit(EXIT_FAILURE);
    }
    return status;
}

static void run_faults()
{
    const launch sound = {ROWS, 0};
    void *ptr = nullptr;
    expect(increment(COVEY_KIND_GPU, {1 << 20, 0}), COVEY_ERROR_DEVICE,
           "\"increment\" that writes handle \"x\" failed on rank 0: the launch failed");
    expect(increment(COVEY_KIND_GPU, sound));
    expect(covey_allocate(runtime, COVEY_GPU(0), size_t{1} << 42, &ptr), COVEY_ERROR_MEMORY,
           "on GPU 0");
    expect(increment(COVEY_KIND_GPU, sound));
    /* This one ends the process's use of the GPU. */
    expect(increment(COVEY_KIND_GPU, {ROWS, size_t{1} << 44}), COVEY_ERROR_DEVICE, "illegal");
    expect(increment(COVEY_KIND_GPU, sound), COVEY_ERROR_DEVICE, "illegal");
    expect(increment(COVEY_KIND_CPU, sound));
}

int main()
{
    MPI_Init(nullptr, nullptr);
    expect(covey_open(MPI_COMM_WORLD, nullptr, &runtime));
    covey_kernel_spec spec = {sizeof spec, "increment", increment_on_cpu, increment_on_gpu};
    expect(covey_kernel_create(runtime, &spec, &kernel));
    bool has_gpu = covey_worker_count(runtime, COVEY_KIND_GPU) > 0;
    if (has_gpu)
        run_faults();
    expect(covey_close(runtime));
    MPI_Finalize();
    return has_gpu ? EXIT_SUCCESS : SKIPPED;
}
