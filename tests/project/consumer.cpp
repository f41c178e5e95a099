// A C++ program that has only what the target Covey::covey gives it.
#include <covey/covey.h>

int main()
{
    MPI_Init(nullptr, nullptr);
    covey_runtime *runtime = nullptr;
    const bool works = covey_open(MPI_COMM_WORLD, nullptr, &runtime) == COVEY_OK &&
                       covey_rank(runtime) == 0 && covey_close(runtime) == COVEY_OK;
    MPI_Finalize();
    return works ? 0 : 1;
}
