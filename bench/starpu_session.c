/* Starts StarPU with the settings that suit it, and removes what it leaves on disk. */
#include "starpu_session.h"
#include "common/job.h"

#include <errno.h>
#include <ftw.h>
#include <starpu_mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static outcome make_home(struct starpu_session *session)
{
    const char *parent = getenv("TMPDIR");
    snprintf(session->home, sizeof session->home, "%s/covey-bench-XXXXXX",
             parent && *parent ? parent : P_tmpdir);
    if (mkdtemp(session->home))
        return OUTCOME_OK;
    return FAILURE(OUTCOME_FAILED, "cannot create %s: %s", session->home, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_home(const struct starpu_session *session)
{
    const int open_folders = 8;
    nftw(session->home, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
}

static outcome start(const struct starpu_session *session, const struct cores *cores)
{
    char workers[16];
    snprintf(workers, sizeof workers, "%d", cores->threads);
    /* Given a count, StarPU-MPI does not keep a core for its MPI thread. */
    setenv("STARPU_NCPU", workers, 1);
    setenv("STARPU_NCUDA", "0", 1);
    setenv("STARPU_NOPENCL", "0", 1);
    setenv("STARPU_WORKERS_GETBIND", "1", 1);
    setenv("STARPU_HOME", session->home, 1);
    /* XDG_CACHE_HOME outranks that, and ranks that share a folder spoil each other's files. */
    setenv("STARPU_PERF_MODEL_DIR", session->home, 1);
    setenv("STARPU_CATCH_SIGNALS", "0", 1);
    setenv("STARPU_SILENT", "1", 0);
    setenv("STARPU_SCHED", "lws", 1);
    setenv("STARPU_MPI_DRIVER_CALL_FREQUENCY", session->use == STARPU_MPI_WORKING ? "1" : "0", 1);
    setenv("STARPU_MPI_DRIVER_TASK_FREQUENCY", "1", 1);
    int error = session->use == STARPU_ALONE
                    ? starpu_init(NULL)
                    : starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, NULL);
    if (error)
        return FAILURE(OUTCOME_FAILED, "StarPU did not start: %s", strerror(-error));
    return OUTCOME_OK;
}

outcome starpu_session_open(struct starpu_session *session, const struct cores *cores,
                            enum starpu_use use)
{
    session->use = use;
    outcome made = make_home(session);
    outcome result = job_agree(made);
    cores_enter(cores);
    if (!result)
        result = job_agree(start(session, cores));
    if (result)
        cores_leave();
    if (result && !made)
        remove_home(session);
    return result;
}

void starpu_session_close(struct starpu_session *session)
{
    if (session->use == STARPU_ALONE)
        starpu_shutdown();
    else
        starpu_mpi_shutdown();
    cores_leave();
    remove_home(session);
}
