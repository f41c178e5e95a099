/* StarPU-MPI, started for one trial at a time so that its idle workers spin against nobody. */
#ifndef BENCH_STARPU_SESSION_H
#define BENCH_STARPU_SESSION_H

#include "common/failure.h"
#include "machine.h"

#include <limits.h>

struct starpu_session {
    char home[PATH_MAX]; /* A temporary folder for what StarPU would write under $HOME. */
};

/* Collective. One CPU worker on each of the cores, and no other device. */
outcome starpu_session_open(struct starpu_session *session, const struct cores *cores);

/* Collective, after a successful open. */
void starpu_session_close(struct starpu_session *session);

#endif
