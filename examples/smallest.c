/* The smallest distributed program: a count that passes from rank to rank. */
#include <covey/covey.h>
#include <err.h>
#include <stdio.h>

static int count_on(const covey_call *call)
{
    return printf("%d\n", *(int *)call->data[1].ptr = *(int *)call->data[0].ptr + 1) < 0;
}

int main(void)
{
    covey_runtime *runtime = NULL;
    covey_kernel *kernel = NULL;
    covey_array *x = NULL;
    MPI_Init(NULL, NULL);
    if (covey_open(MPI_COMM_WORLD, NULL, &runtime))
        errx(1, "%s", covey_error());
    covey_kernel_create(runtime, &COVEY_KERNEL(.name = "count", .cpu = count_on), &kernel);
    covey_array_create(runtime, &COVEY_ARRAY(.rows = 8, .tile_rows = 1, .element_size = 4), &x);
    for (size_t i = 1; i < 8; i++)
        covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_READ(covey_tile(x, i - 1, 0)),
                                                             COVEY_WRITE(covey_tile(x, i, 0)))));
    return covey_close(runtime) || MPI_Finalize();
}
