/* StarPU, started for one trial at a time so that its idle workers spin against nobody. */
#ifndef BENCH_STARPU_SESSION_H
#define BENCH_STARPU_SESSION_H

#include "common/failure.h"
#include "machine.h"

#include <limits.h>

enum starpu_use {
    STARPU_ALONE,       /* Without StarPU-MPI, whose thread would only be in the way. */
    STARPU_WITH_MPI,    /* Its MPI thread runs beside the workers. */
    STARPU_MPI_WORKING, /* Its MPI thread is also the first worker, so they share no core. */
};

struct starpu_session {
    enum starpu_use use;
    char home[PATH_MAX]; /* A temporary folder for what StarPU would write under $HOME. */
};

/* Collective. A CPU worker for each of the threads, under lws, and no other device. */
outcome starpu_session_open(struct starpu_session *session, const struct cores *cores,
                            enum starpu_use use);

/* Collective, after a successful open. */
void starpu_session_close(struct starpu_session *session);

#endif
