/* What covey-info reads from inside an open runtime. The caller owns the JSON. */
#ifndef TOOLS_INFO_FACTS_H
#define TOOLS_INFO_FACTS_H

#include <covey/covey.h>
#include <jansson.h>

/* rank.c: the rank's cores, GPUs, transport, policy and balancer, each with its reason. */
json_t *facts_of_rank(const covey_runtime *runtime);

/* rank.c: by name, the value and origin of each of the rank's settings. */
json_t *facts_of_settings(const covey_runtime *runtime);

/* rank.c: keeps closing from replacing the files that the settings name for a real run. */
void spare_traces(covey_runtime *runtime);

/* catalogue.c: lists of names with descriptions. */
json_t *facts_of_policies(const covey_runtime *runtime);
json_t *facts_of_balancers(void);

/* models.c, collective: what is in the rank's models.dir, or NULL if a lower rank of its host has
 * the same. */
json_t *facts_of_models(const covey_runtime *runtime);

/* check.c: the syntax, keys and values of a config file, which need no runtime. */
covey_status check_form(const char *name);

/* check.c: the policies, balancers and transports of the file's entries for any host or rank. */
covey_status check_names(const covey_runtime *runtime, const char *name);

#endif
