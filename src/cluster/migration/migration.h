/* Moving ready tasks to other ranks: what the rest of the runtime sees of it. docs/architecture.md
 * describes the protocol. Calls are under the cluster's lock, unless a comment says otherwise. */
#ifndef COVEY_CLUSTER_MIGRATION_MIGRATION_H
#define COVEY_CLUSTER_MIGRATION_MIGRATION_H

#include "cluster/cluster.h"

struct migration_config {
    const covey_balancer *balancer;
    const struct settings *settings;
    int host_ranks;
    int thread_level;     /* This rank's. */
    bool is_all_multiple; /* Every rank has MPI_THREAD_MULTIPLE. */
};

/* Where the opening thread is in the collective wait. */
enum wait_phase { PHASE_OUTSIDE, PHASE_DRAINING, PHASE_VOTING };

/* Before the node opens. It sets cluster->migration. */
covey_status migration_open(struct cluster *cluster, const struct migration_config *config);

/* Once the node has stopped. Accepts NULL. */
void migration_close(struct migration *migration);

/* These accept NULL, and take the locks that they need. */
void migration_add_kernel(struct migration *migration, covey_kernel *kernel);
void migration_note_wait(struct migration *migration, enum wait_phase phase);
/* The first, once every rank has drained for the last time, stops the trade in tasks. The second
 * comes once no message is on its way. */
void migration_fall_silent(struct migration *migration);
void migration_drop_cache(struct migration *migration);

/* With the submission lock alone, and a job's size reserved. Submits a job that reads the data, and
 * so recalls it, and then has the guest ranks forget it. */
void migration_drop_copies(struct migration *migration, struct data *data);

/* The `divert` of struct network, whose context is the cluster. */
bool migration_divert(void *context, struct job *job);

/* For any thread: whether to look for messages though no transfer is pending, and whether an idle
 * worker should keep looking. */
bool migration_is_due(const struct migration *migration);
bool migration_is_attentive(const struct migration *migration);

/* Deals with the jobs that other threads have posted. Returns whether there were any. */
bool migration_take_jobs(struct migration *migration);

/* Lets the balancer act, if it is time. */
void migration_step(struct migration *migration);

void migration_deliver(struct migration *migration, int peer, const struct header *message);

/* For the two ends of an inferred transfer. A guest that reads a value with the same stamp can use
 * its rank's own copy. */
uint64_t migration_stamp(struct migration *migration, struct data *data, int peer);
void migration_adopt_stamp(struct migration *migration, struct data *data, uint64_t stamp,
                           int peer);

/* Whether no job waits for it. Accepts NULL. */
bool migration_is_at_rest(const struct migration *migration);

#endif
