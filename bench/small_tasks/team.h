/* OpenMP's threads, one on each of a rank's cores. */
#ifndef BENCH_SMALL_TASKS_TEAM_H
#define BENCH_SMALL_TASKS_TEAM_H

#include "small_tasks/runner.h"

/* A runner's open and close. In between, a parallel region gets those threads. */
outcome team_open(struct session *session);
outcome team_close(struct session *session, outcome so_far);

#endif
