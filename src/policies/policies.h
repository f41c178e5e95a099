/* The node policies and the balancers that come with Covey. */
#ifndef COVEY_POLICIES_POLICIES_H
#define COVEY_POLICIES_POLICIES_H

#include <covey/balancer.h>
#include <covey/policy.h>

extern const covey_policy policy_eager;
extern const covey_policy policy_priority;
extern const covey_policy policy_steal;
extern const covey_policy policy_dmda;
extern const covey_policy policy_dmdap;
extern const covey_policy policy_dmdas;
extern const covey_policy policy_affinity;

/* A smaller lead, as a share of the horizon, would be gone before a task could move. */
#define LEAST_LEAD 0.25

extern const covey_balancer balancer_steal;
extern const covey_balancer balancer_diffuse;

/* covey_deal_choose, giving the other rank at most one task more than `batch` seconds of work. */
void choose_up_to(const covey_deal *deal, double batch);

#endif
