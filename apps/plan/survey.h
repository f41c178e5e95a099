/* Describes the running job as profiles and plans do. */
#ifndef APPS_PLAN_SURVEY_H
#define APPS_PLAN_SURVEY_H

#include "plan/setup.h"
#include "search/search.h"

/* Collective. Every rank's CPU, and then its GPUs, each with the limit of its pool as `bytes`. */
outcome survey_machine(const covey_runtime *runtime, struct machine *machine);

/* Turns each GPU's `bytes` from its pool into its room. The search needs only its order. */
void survey_room(const struct search *search, struct machine *machine);

/* Collective. The search needs only its order. */
struct subject survey_subject(const struct search *search, const struct edge_list *list);

#endif
