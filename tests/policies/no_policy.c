/* A shared object whose author forgot COVEY_EXPORT_POLICY. */
#include <covey/policy.h>

const covey_policy forgotten = {.size = sizeof forgotten, .name = "forgotten"};
