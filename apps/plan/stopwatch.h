/* Runs real searches one step at a time, and times each step. */
#ifndef APPS_PLAN_STOPWATCH_H
#define APPS_PLAN_STOPWATCH_H

#include "plan/profile.h"
#include "search/trial.h"

/* Local. Brings the task's inputs to its device, and then times it alone, in microseconds. Its
 * first use must be a private handle that it writes. */
covey_status stopwatch_time_task(covey_runtime *runtime, const covey_task *task, double *time);

/* Local. Adds what a copy of the handle's value would move, which is only the part in use. */
covey_status stopwatch_add_bytes(covey_handle *handle, double *bytes);

/* Collective, for a search whose segments are all on devices of this kind. Fills in its groups. */
outcome stopwatch_time_steps(const struct trial *trial, struct timings *timings);

#endif
