/* Looks for the placement of segments with the least predicted time. */
#ifndef APPS_PLAN_PLANNER_H
#define APPS_PLAN_PLANNER_H

#include "plan/model.h"
#include "plan/plan.h"

/* Completes a plan that has its machine, each GPU with its room. The same input always gives the
 * same plan. Fails if the segments do not fit. */
outcome planner_run(const struct profile *profile, struct plan *plan, struct forecast *forecast);

#endif
