/* Finds the node policy that the settings name. */
#include "policies/policies.h"
#include "runtime.h"

#include <string.h>

covey_status choose_policy(covey_runtime *runtime, const covey_options *options,
                           const covey_policy **policy)
{
    (void)options;
    static const covey_policy *const known[] = {&policy_steal, &policy_earliest};
    const char *name = runtime->settings.node.policy;
    /* Among equal workers, models have nothing to decide. */
    if (strcmp(name, "auto") == 0)
        name = runtime->placement.device_count ? policy_earliest.name : policy_steal.name;
    for (size_t i = 0; i < sizeof known / sizeof(covey_policy *); i++) {
        *policy = known[i];
        if (strcmp(name, known[i]->name) == 0)
            return COVEY_OK;
    }
    return settings_refuse_name(&runtime->settings, "node.policy", runtime->cluster.rank,
                                "auto, steal, earliest");
}
