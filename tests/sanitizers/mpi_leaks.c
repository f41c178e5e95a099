/* MPI libraries keep much of what they allocate as they start and stop. Suppressing those by
 * library would also hide a communicator or an hwloc bitmap that Covey has not freed. */
#include <mpi.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming):
 * LeakSanitizer's names. */
void __lsan_disable(void);
void __lsan_enable(void);
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
 */

static int then_watch(int result)
{
    __lsan_enable();
    return result;
}

int MPI_Init(int *argc, char ***argv)
{
    __lsan_disable();
    return then_watch(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __lsan_disable();
    return then_watch(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void)
{
    __lsan_disable();
    return then_watch(PMPI_Finalize());
}
