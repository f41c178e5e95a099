/* Linked into an app, it has one rank kill itself at the moment that KILL_AT names. */
#include "common/job.h"

#include <covey/covey.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Late enough for kernels to have been timed and traced. */
enum { FATAL_TASK = 1000 };

/* The linker's --wrap wants names that C reserves. */
covey_status real_submit(covey_runtime *runtime,
                         const covey_task *task) __asm__("__real_covey_submit");
covey_status submit(covey_runtime *runtime, const covey_task *task) __asm__("__wrap_covey_submit");
int send_part(const void *bytes, int count, MPI_Datatype type, int to, int tag,
              MPI_Comm comm) __asm__("__wrap_MPI_Ssend");

/* It takes the C library's place, for libcovey too. */
int rename_draft(const char *from, const char *to) __asm__("rename");

static void die_if(const char *moment)
{
    const char *wanted = getenv("KILL_AT");
    if (!wanted || !strstr(moment, wanted))
        return;
    fprintf(stderr, "killed at %s\n", wanted);
    kill(getpid(), SIGKILL);
}

covey_status submit(covey_runtime *runtime, const covey_task *task)
{
    static int count;
    if (++count == FATAL_TASK && job_rank() == 1)
        die_if("submitting");
    return real_submit(runtime, task);
}

/* Rank 0 has begun to write the result, and waits for this part of it. */
int send_part(const void *bytes, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    if (job_rank() == 1)
        die_if("sending");
    return PMPI_Ssend(bytes, count, type, to, tag, comm);
}

int rename_draft(const char *from, const char *to)
{
    die_if(to);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
