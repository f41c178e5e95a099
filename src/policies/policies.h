/* The node policies that come with Covey. */
#ifndef COVEY_POLICIES_POLICIES_H
#define COVEY_POLICIES_POLICIES_H

#include <covey/policy.h>

extern const covey_policy policy_steal;
extern const covey_policy policy_earliest;

#endif
