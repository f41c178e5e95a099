/* Times empty tasks and the links that carry values between them. */
#ifndef APPS_PLAN_LINKS_H
#define APPS_PLAN_LINKS_H

#include "common/app.h"
#include "plan/profile.h"

/* Collective, and once for a runtime that has no shared handles. Fills in the profile's network,
 * and each kind's `task` and `link`. */
outcome links_measure(struct app *app, struct profile *profile);

#endif
