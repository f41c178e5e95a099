/* A task goes where it would end first, copies counted, and runs there by age. */
#include "policies/mapper.h"
#include "policies/policies.h"

static const struct recipe recipe = {.window = BY_AGE, .mapper = &mapper_finish, .queue = BY_AGE};

const covey_policy policy_dmda = STAGED_POLICY("dmda", recipe);
