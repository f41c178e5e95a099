/* A program that has OpenBLAS loaded, and gives it so many threads once Covey is open. */
#include <cblas.h>
#include <covey/covey.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 2; round++) {
        covey_runtime *runtime = NULL;
        if (argc != 2 || covey_open(MPI_COMM_WORLD, NULL, &runtime))
            return EXIT_FAILURE;
        openblas_set_num_threads((int)strtol(argv[1], NULL, 10));
        if (covey_wait(runtime, COVEY_WAIT_DEFAULT) || covey_close(runtime))
            return EXIT_FAILURE;
    }
    /* A serial build of OpenBLAS cannot be tested. */
    int is_serial = !openblas_get_parallel();
    MPI_Finalize();
    return is_serial ? 77 : EXIT_SUCCESS;
}
