/* The runtimes that run a graph. */
#ifndef BENCH_SMALL_TASKS_RUNNER_H
#define BENCH_SMALL_TASKS_RUNNER_H

#include "contest.h"
#include "small_tasks/graph.h"

struct session {
    struct app *app;
    const struct machine *machine;
    struct graph *graph; /* Only its `length` changes while a runtime is open. */
    size_t block;        /* The contender's, which means what its runner says. */
    bool counts;         /* This run's counters go into the report. */
    void *state;         /* The runner's. */
};

/* All are collective. */
struct runner {
    /* Optional. */
    outcome (*open)(struct session *session);
    /* Runs the graph on its cells, and times that from the first submission to the last result. */
    outcome (*run)(struct session *session, double *seconds);
    /* Optional, after a successful open. Returns `so_far` if that is a failure. */
    outcome (*close)(struct session *session, outcome so_far);
    /* Optional: the values of `block` to try. */
    void (*list_blocks)(const struct session *session, size_t blocks[MOST_BLOCKS]);
};

extern const struct runner with_covey;
OPTIONAL extern const struct runner with_launches;
OPTIONAL extern const struct runner with_mpi;
OPTIONAL extern const struct runner with_openmp;
OPTIONAL extern const struct runner with_starpu;

/* The contender for a runner, which may be NULL. */
struct contender runner_contender(const struct session *session, const char *name,
                                  const struct runner *runner);

/* Collective. One checked run from the graph's first values. */
outcome runner_run(struct session *session, const struct trial *trial, double *seconds);

typedef outcome runner_measure(struct session *session, const struct trial *trial, double *seconds);

/* Collective. Opens the trial's runtime, warms it up unless --cold, measures and closes it. */
outcome runner_trial(struct session *session, const struct trial *trial, runner_measure *measure,
                     double *seconds);

#endif
