/* A runtime that listens for work makes no MPI call after MPI_Finalize, which would end the job. */
#include <covey/covey.h>
#include <time.h>

static int nothing(const covey_call *call)
{
    (void)call;
    return 0;
}

int main(void)
{
    static covey_runtime *runtime;
    covey_kernel *kernel;
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    if (covey_open(MPI_COMM_WORLD, NULL, &runtime) ||
        covey_kernel_create(
            runtime, &COVEY_KERNEL(.name = "nothing", .cpu = nothing, .movable = true), &kernel))
        return 1;
    MPI_Finalize();
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    return covey_close(runtime) != COVEY_ERROR_STATE;
}
