/* Configured kernels go to the GPUs and the rest to the CPUs, through bounded priority queues. The
 * CPUs' is short, so that they are not left with a backlog of what a GPU refused for a moment. */
#include "policies/mapper.h"
#include "policies/policies.h"

static const struct recipe recipe = {.window = BY_PRIORITY,
                                     .mapper = &mapper_affinity,
                                     .queue = BY_PRIORITY,
                                     .cpu_tasks = 1,
                                     .gpu_tasks = 64};

const covey_policy policy_affinity = STAGED_POLICY("affinity", recipe);
