/* MPI fills a standing receive on whichever thread is in MPI, perhaps long before Covey reads it.
 * ThreadSanitizer has forgotten that thread's stack by then, so no suppression can match. */
#include <mpi.h>
#include <stddef.h>

void AnnotateBenignRaceSized(const char *file, int line, const volatile void *address, size_t size,
                             const char *description);

int MPI_Recv_init(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    int size;
    MPI_Type_size(datatype, &size);
    AnnotateBenignRaceSized(__FILE__, __LINE__, buf, (size_t)count * (size_t)size, "MPI's to fill");
    return PMPI_Recv_init(buf, count, datatype, source, tag, comm, request);
}
