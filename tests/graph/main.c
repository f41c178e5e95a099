/* Runs the tests of graph files in a scratch folder. */
#include "support.h"

#include <ftw.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    /* A rank that left a test early would keep the others waiting. */
    if (job_rank_count() > 1)
        setenv("CMOCKA_TEST_ABORT", "1", 1);

    char folder[] = "graph-XXXXXX";
    if (job_rank() == 0 && !mkdtemp(folder))
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (chdir(folder) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    int failures = test_formats();
    failures += test_refusals();
    failures += test_kronecker();
    failures += test_saving();
    failures += test_verify();
    job_agree(OUTCOME_OK);
    if (job_rank() == 0 && chdir("..") == 0)
        nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    MPI_Finalize();
    return failures;
}
