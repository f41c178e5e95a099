/* An idle worker takes the oldest task that it can run. */
#include "policies/policies.h"
#include "policies/stages.h"

static const struct recipe recipe = {.window = BY_AGE, .queue = BY_AGE};

const covey_policy policy_eager = STAGED_POLICY("eager", recipe);
