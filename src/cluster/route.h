/* Turns a task's uses of handles into this rank's part of it: the job's uses on its home, and the
 * transfers between the home and the owners. All under the submission lock. */
#ifndef COVEY_CLUSTER_ROUTE_H
#define COVEY_CLUSTER_ROUTE_H

#include "cluster/handle.h"

#include <covey/task.h>

struct route {
    struct cluster *cluster;
    struct signature signature;
    int home;
    const covey_use *uses;
    size_t use_count;
    struct ticket *ticket;
};

/* For a task that concerns no other rank: fills in the job's uses. */
void route_locally(const covey_use *uses, struct job *job);

/* Nothing that follows can fail, since a task that is half routed could not be taken back. It also
 * covers the job, unless that is larger than the pool's objects. False if memory ran out. */
bool route_reserve(const struct route *route);
size_t route_footprint(const struct node *node, size_t use_count);

/* Before the job is submitted. `job` is NULL on ranks other than the home. */
void route_inputs(struct route *route, struct job *job);

/* After it. */
void route_outputs(const struct route *route);

/* Gives a shared handle another owner. False, with nothing changed, if memory ran out. */
bool route_to_owner(covey_handle *handle, int owner);

#endif
