/* --profile: measures the job's devices on a graph, and writes the file. */
#ifndef APPS_PLAN_PROFILER_H
#define APPS_PLAN_PROFILER_H

#include "search/trial.h"

/* Collective. The trial's search has its order and is not built, and stays so. The app's runtime,
 * which must be unused, is replaced by another. */
outcome profiler_run(const struct trial *trial, const char *name);

#endif
