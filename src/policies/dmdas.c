/* dmda, with each queue sorted by priority and then by what its memory already has. */
#include "policies/mapper.h"
#include "policies/policies.h"

static const struct recipe recipe = {
    .window = BY_PRIORITY, .mapper = &mapper_finish, .queue = BY_RESIDENCE};

const covey_policy policy_dmdas = STAGED_POLICY("dmdas", recipe);
