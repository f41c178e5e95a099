/* The partial values of a handle, from the first task that reduces into it until its next other
 * use. All under the submission lock. A call that returns false has run out of memory, and changed
 * nothing. */
#ifndef COVEY_CLUSTER_REDUCTION_H
#define COVEY_CLUSTER_REDUCTION_H

#include "cluster/handle.h"

/* On every rank that submits a task which reduces into the handle. The second needs its footprint
 * reserved, and returns the partial value for the task on its home and NULL elsewhere. */
bool reduction_open(covey_handle *handle);
struct data *reduction_add(covey_handle *handle, struct signature signature, int home);
size_t reduction_add_footprint(const struct node *node);

/* Submits this rank's part of combining them into the handle. Nothing to do if it has none. */
bool reduction_close(covey_handle *handle);
bool reduction_close_all(struct cluster *cluster);

/* Whether a rank other than the owner has any. If not, the owner can fold them in unknown to the
 * others. */
bool reduction_is_spread(const covey_handle *handle);
bool reduction_fold_here(covey_handle *handle);

#endif
