/* One value crossing from one rank to another: a job at each end, in submission order. */
#ifndef COVEY_CLUSTER_TRANSFER_H
#define COVEY_CLUSTER_TRANSFER_H

#include "cluster/cluster.h"

/* What a transfer takes from the node's pool. */
size_t transfer_footprint(void);

/* Under the submission lock, with the footprint reserved. `value` is a hash of the value's name,
 * which both ends must agree on. `ticket` is NULL unless the transfer waits for admission. */
void transfer_submit(struct cluster *cluster, enum direction direction, int peer, struct data *data,
                     uint64_t value, struct ticket *ticket);

/* The rest is under the cluster's lock. */
void transfer_start_all(struct fifo ready);

/* The `deliver` of struct post_config. */
size_t transfer_deliver(void *context, int peer, const void *bytes);

/* The size of a message that carries this many bytes of a value. */
size_t transfer_message_size(size_t bytes);

/* Frees the messages that no transfer claimed. */
void transfer_forget_all(struct cluster *cluster);

#endif
