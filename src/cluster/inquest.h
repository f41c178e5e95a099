/* Finds the first use on which two ranks' journals differ, and puts it into words. */
#ifndef COVEY_CLUSTER_INQUEST_H
#define COVEY_CLUSTER_INQUEST_H

#include "cluster/cluster.h"

/* Collective and blocking, under the cluster's lock. `call` is the collective call that this rank
 * is in, so that it will submit no more, or NULL. Witnesses count only after a wave, when no home
 * can be behind. Returns whether the ranks differ, and then sets the same error message on all. */
bool inquest_finds_difference(struct cluster *cluster, MPI_Comm comm, const char *call,
                              bool is_after_wave);

#endif
