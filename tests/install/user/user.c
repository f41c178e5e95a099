/* A user's program, in both C11 and C++17: each tile adds one to the last, across the ranks. */
#include <covey/covey.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TILES = 8 };

static void check(covey_status status)
{
    if (status == COVEY_OK)
        return;
    fprintf(stderr, "%s\n", covey_error());
    exit(1);
}

static int count_on(const covey_call *call)
{
    int count = *(const int *)call->data[0].ptr + 1;
    *(int *)call->data[1].ptr = count;
    return count == TILES - 1 && printf("counted to %d\n", count) < 0;
}

static void submit_counting(covey_runtime *runtime, covey_array *array)
{
    covey_kernel_spec spec;
    memset(&spec, 0, sizeof spec);
    spec.size = sizeof spec;
    spec.name = "count";
    spec.cpu = count_on;
    covey_task task;
    memset(&task, 0, sizeof task);
    task.size = sizeof task;
    check(covey_kernel_create(runtime, &spec, &task.kernel));
    for (size_t i = 1; i < TILES; i++) {
        const covey_use uses[] = {{covey_tile(array, i - 1, 0), COVEY_MODE_READ},
                                  {covey_tile(array, i, 0), COVEY_MODE_WRITE}};
        task.uses = uses;
        task.use_count = 2;
        check(covey_submit(runtime, &task));
    }
}

int main(int argc, char **argv)
{
    covey_runtime *runtime;
    covey_array *array;
    covey_array_spec spec;
    memset(&spec, 0, sizeof spec);
    spec.size = sizeof spec;
    spec.rows = TILES;
    spec.tile_rows = 1;
    spec.element_size = sizeof(int);

    MPI_Init(&argc, &argv);
    check(covey_open(MPI_COMM_WORLD, NULL, &runtime));
    check(covey_array_create(runtime, &spec, &array));
    submit_counting(runtime, array);
    check(covey_close(runtime));
    return MPI_Finalize();
}
