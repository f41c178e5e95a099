/* One value crossing from one rank to another: a job at each end, in submission order. */
#ifndef COVEY_CLUSTER_TRANSFER_H
#define COVEY_CLUSTER_TRANSFER_H

#include "cluster/cluster.h"

#include <stdio.h>

/* One end of a transfer. */
struct shipment {
    enum direction direction;
    int peer;
    struct data *data;
    uint64_t value; /* A hash of the value's name, which both ends must agree on. */
    /* 0 if both ends infer the transfer. Otherwise the receiver has asked for it, and has taken
     * this from transfer_number. */
    uint64_t number;
    bool wants_gpu;          /* The receiver expects to use it there. */
    bool rides;              /* As in struct job. */
    span_index cause;        /* In a trace, the migration that it serves; or 0. */
    struct ticket *ticket;   /* If it waits for admission. */
    struct watcher *watcher; /* Told under the cluster's lock. */
};

/* What a transfer takes from the node's pool. */
size_t transfer_footprint(void);

/* Under the submission lock, with the footprint reserved. */
void transfer_submit(struct cluster *cluster, const struct shipment *shipment);

/* The rest is under the cluster's lock. */
uint64_t transfer_number(struct cluster *cluster);
void transfer_start_all(struct fifo ready);
/* Takes the chunks that GPUs have copied. */
void transfer_take_copied(struct fifo slices);
void transfer_deliver(struct cluster *cluster, int peer, const struct header *header);
/* Once the ranks have broken off: fails the inferred transfers that wait for their other end. */
void transfer_abandon_all(struct cluster *cluster);
void transfer_print_waiting(const struct cluster *cluster, FILE *out);

/* The size of a message that carries this many bytes of a value. */
size_t transfer_message_size(size_t bytes);

/* Frees the messages that no transfer claimed. */
void transfer_forget_all(struct cluster *cluster);

#endif
