/* Running sums of 1 to 8, with the numbers dealt over all ranks. Covey infers every message. */
#include "check.h"

#include <covey/covey.h>
#include <stdio.h>

static int add(const covey_call *call)
{
    const double *previous = call->data[0].ptr;
    double *sum = call->data[1].ptr;
    *sum = *previous + *(const double *)call->args;
    return 0;
}

int main(int argc, char **argv)
{
    covey_runtime *runtime;
    covey_kernel *kernel;
    covey_array *sums;
    covey_hold *hold;
    MPI_Init(&argc, &argv);
    check(covey_open(MPI_COMM_WORLD, NULL, &runtime));
    check(covey_kernel_create(runtime, &COVEY_KERNEL(.name = "add", .cpu = add), &kernel));
    check(covey_array_create(
        runtime, &COVEY_ARRAY(.rows = 9, .tile_rows = 1, .element_size = sizeof(double)), &sums));
    for (size_t i = 1; i <= 8; i++) {
        double term = (double)i;
        covey_handle *previous = covey_tile(sums, i - 1, 0);
        covey_handle *sum = covey_tile(sums, i, 0);
        check(covey_submit(runtime,
                           &COVEY_TASK(kernel, COVEY_USES(COVEY_READ(previous), COVEY_WRITE(sum)),
                                       COVEY_ARGS(term))));
    }
    check(covey_acquire(covey_tile(sums, 8, 0), &COVEY_ACCESS(.home = COVEY_RANK(0)), &hold));
    bool is_wrong = false;
    if (covey_rank(runtime) == 0) {
        double total = *(const double *)covey_hold_data(hold)->ptr;
        printf("%g\n", total);
        is_wrong = total != 8 * 9 / 2.0;
    }
    check(covey_release(hold));
    check(covey_close(runtime));
    MPI_Finalize();
    return is_wrong;
}
