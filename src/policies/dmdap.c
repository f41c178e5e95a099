/* dmda, with each queue sorted by priority. */
#include "policies/mapper.h"
#include "policies/policies.h"

static const struct recipe recipe = {
    .window = BY_PRIORITY, .mapper = &mapper_finish, .queue = BY_PRIORITY};

const covey_policy policy_dmdap = STAGED_POLICY("dmdap", recipe);
