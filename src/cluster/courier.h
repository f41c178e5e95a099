/* The thread that calls the device transport, whose calls block, and what it is to move. */
#ifndef COVEY_CLUSTER_COURIER_H
#define COVEY_CLUSTER_COURIER_H

#include "cluster/transport.h"
#include "cluster/turns.h"
#include "node/node.h"

/* The GPU that the transport uses. The rank's others reach it by a peer copy. */
#define COURIER_GPU COVEY_GPU(0)

struct parcel {
    struct turn turn;
    struct chain link;
    bool is_send;
    int peer;
    void *ptr;
    size_t bytes;
    /* On the courier's thread. After a failure the error message is set. It `is_consequence` if the
     * transport was broken already. */
    void (*delivered)(struct parcel *parcel, covey_status status, bool is_consequence);
};

/* Zero is a courier that reaches nobody. */
struct courier {
    const struct device_transport *transport; /* NULL unless it has been claimed. */
    int *members;   /* By rank: its number in the transport, or -1. NULL unless this is a member. */
    bool is_forced; /* It also carries values that must first be copied to the sender's GPU. */
    struct turns turns; /* Under the cluster's lock. */
    struct counter bytes_sent;

    struct thread thread;
    struct enrolment enrolment;
    struct failure_log join_failure;
    atomic_bool is_joining;
    atomic_bool is_broken; /* For good, by a failure here or on another member. */
    atomic_bool owes_word; /* It broke here, and the others have not been told. */
    struct inbox parcels;
    struct bell bell;
    atomic_bool is_closing;
    atomic_int in_hand; /* Parcels that are dispatched and not delivered. */
};

/* Starts the thread, which joins the transport. Its failure goes to `join_failure`. */
void courier_start(struct courier *courier, const struct node *node, struct enrolment enrolment);
/* Whether it is still at that, after a short wait. */
bool courier_is_joining(struct courier *courier);
/* Leaves a zeroed courier, and accepts one. */
void courier_close(struct courier *courier);

static inline bool courier_reaches(const struct courier *courier, int peer)
{
    return courier->members && courier->members[peer] >= 0 && !atomic_load(&courier->is_broken);
}

/* Under the cluster's lock: hands the thread the parcels whose turn has come. */
void courier_dispatch(struct courier *courier);

#endif
