/* A shared object whose policy has no callbacks. */
#include <covey/policy.h>

static const covey_policy hollow = {.size = sizeof hollow, .name = "hollow"};
COVEY_EXPORT_POLICY(hollow);
