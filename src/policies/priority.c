/* An idle worker takes the most urgent task that it can run. */
#include "policies/policies.h"
#include "policies/stages.h"

static const struct recipe recipe = {.window = BY_PRIORITY, .queue = BY_PRIORITY};

const covey_policy policy_priority = STAGED_POLICY("priority", recipe);
