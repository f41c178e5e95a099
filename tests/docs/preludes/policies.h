/* What the fragments of docs/policies.md assume. */
#include <covey/policy.h>

extern const covey_policy newest;
