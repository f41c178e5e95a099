/* A rank that reaches MPI_Finalize with its runtime open leaves no other waiting, and what it calls
 * afterwards gets a status.
 * Usage: test-faults-finalize all|one|early multiple|single. Every rank forgets to close, or the
 * last does, or that one also leaves out a task and a wait. */
#include "runtime/harness.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 4096 };

static void expect_refusals(covey_handle *handle, covey_kernel *kernel)
{
    const char *reason = "must come before MPI_Finalize";
    covey_hold *hold;
    assert_fails(covey_submit(runtime, &COVEY_TASK(kernel)), COVEY_ERROR_STATE, reason);
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_STATE, reason);
    assert_fails(covey_progress(runtime), COVEY_ERROR_STATE, reason);
    assert_fails(covey_close(runtime), COVEY_ERROR_STATE, reason);
    assert_refused(covey_acquire(handle, NULL, &hold), "has been destroyed");
    assert_fails(try_open(MPI_COMM_WORLD, "", &runtime), COVEY_ERROR_STATE, "MPI_Finalize");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init_thread(NULL, NULL, strcmp(argv[2], "single") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    bool is_early = strcmp(argv[1], "early") == 0;
    bool forgets = strcmp(argv[1], "all") == 0 || rank == rank_count - 1;
    start("");
    void *buffer;
    assert_ok(covey_allocate(runtime, COVEY_HOST, ROWS * sizeof(int64_t), &buffer));
    covey_handle *x = shared_handle(rank_count - 1, ROWS, buffer);
    covey_kernel *kernel = MOVABLE(increment);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(7), .home = COVEY_RANK(0));
    if (is_early && !forgets) {
        SUBMIT(note, COVEY_USES(COVEY_READ(x)), .home = COVEY_RANK(0));
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .home = COVEY_RANK(0));
        assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_DISAGREEMENT, "\"note\"");
    }
    if (!forgets)
        assert_int_equal(try_stop(), is_early ? COVEY_ERROR_DISAGREEMENT : COVEY_OK);
    MPI_Finalize();
    if (forgets)
        expect_refusals(x, kernel);
    if (rank == rank_count - 1)
        assert_int_equal(((int64_t *)buffer)[ROWS - 1], 7);
    return EXIT_SUCCESS;
}
