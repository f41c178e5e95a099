/* What the ranks of MPI_COMM_WORLD settle together.
 *
 * Throughout the apps, a function marked collective returns the same outcome on every rank. Pass
 * any other outcome through job_agree before the next collective step, so that no rank hangs. */
#ifndef APPS_COMMON_JOB_H
#define APPS_COMMON_JOB_H

#include "common/failure.h"

#include <mpi.h>

int job_rank(void);
int job_rank_count(void);

/* Collective. The ranks of this host, in order; the caller frees it. */
MPI_Comm job_host(void);

/* Collective. Gives every rank the outcome and message of the first rank that failed. */
outcome job_first_failure(outcome local);

/* The same, in a form from which a static analyser can see that a local failure is never lost.
 * Ranks that arrive early sleep, which leaves their cores to those still working. */
static inline outcome job_agree(outcome local)
{
    outcome shared = job_first_failure(local);
    return shared ? shared : local;
}

/* Collective. Fails, blaming `what`, if a host's ranks need more bytes together than it has. */
outcome job_check_memory(double bytes, const char *what);

/* Collective. A clock that starts on all ranks together, and its reading on the slowest. */
double job_clock_start(void);
double job_clock_stop(double start);

#endif
