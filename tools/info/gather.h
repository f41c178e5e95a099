/* Everything that covey-info has to say of a job, as one JSON object. */
#ifndef TOOLS_INFO_GATHER_H
#define TOOLS_INFO_GATHER_H

#include "common/app.h"

/* Collective. Fills in rank 0's app->fields. */
outcome gather_facts(struct app *app);

#endif
