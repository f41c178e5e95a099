/* What a rank keeps about the others. docs/architecture.md describes the protocol. */
#ifndef COVEY_CLUSTER_CLUSTER_H
#define COVEY_CLUSTER_CLUSTER_H

#include "cluster/admission.h"
#include "cluster/courier.h"
#include "cluster/journal.h"
#include "cluster/message.h"
#include "cluster/post.h"
#include "cluster/stall.h"
#include "cluster/wire.h"
#include "node/node.h"

enum direction { SEND, RECEIVE };

struct peer {
    /* Under the submission lock. Both ends number the transfers between them alike. */
    uint64_t transfers[2];
    /* Under the cluster's lock. */
    size_t credit;           /* For eager values to the peer. */
    size_t owed;             /* For those from it that have been claimed. */
    size_t chunks_in_flight; /* To the peer. */
    struct fifo backlog;     /* Chunks that wait for one of those to end. */
    struct wire wire;
    struct header *partial; /* A long message, of which this much has arrived. */
    size_t partial_size;
};

struct cluster {
    /* Fixed once open. */
    struct node *node;
    MPI_Comm comm;
    int rank;
    int rank_count;
    size_t eager;
    size_t credit;
    size_t chunk;
    struct peer *peers;
    MPI_Datatype ballot_type;
    MPI_Op ballot_op;
    bool has_ballots;
    struct migration *migration; /* NULL unless some rank has a balancer. */
    struct courier courier;

    /* Under the submission lock. */
    struct journal journal;
    struct list spread;     /* Shared handles of which a rank other than the owner has a copy. */
    struct list reductions; /* The open ones, in the order of their first tasks. */

    struct admission admission;
    bool is_closing; /* The opening thread's own. */

    /* For any thread. */
    _Alignas(CACHE_LINE) struct inbox ready; /* Transfers whose data is theirs. */
    struct inbox copied;                     /* Their chunks, back from a GPU. */
    atomic_size_t errands;         /* Transfers and tasks that will need messages to finish. */
    _Atomic(enum traffic) traffic; /* Of the requests in flight. */

    /* Whoever has the lock moves messages. */
    _Alignas(CACHE_LINE) struct spinlock lock;
    struct post post;
    struct map waiting[2]; /* Ready transfers, by peer and number. */
    struct map early[2];   /* Messages whose transfer is not ready, likewise. */
    struct pool pool;
    size_t run_bytes; /* In flight. */
    uint64_t transfers_requested;
    uint64_t waves; /* That have ended. */
    struct stall stall;
    struct counter bytes_sent;
    struct counter control_messages;
    struct counter guests_run;
};

/* Collective. `comm` is the runtime's own, and `node` need not be open yet. The cluster is zeroed.
 * It may fail on some ranks only; call cluster_close in any case. */
covey_status cluster_open(struct cluster *cluster, struct node *node, MPI_Comm comm,
                          const struct settings *settings);

/* Once the node has stopped. Accepts a zeroed struct. */
void cluster_close(struct cluster *cluster);

/* The `progress` of struct network. It does nothing if another thread is at it. */
enum traffic cluster_progress(void *context);

/* From any thread, for one of the errands: posts it, and sees that messages will be moved. */
void cluster_post(struct cluster *cluster, struct inbox *inbox, struct chain *item);

/* On the opening thread, after a submission: sends off what that has made ready. */
void cluster_send_ready(struct cluster *cluster);

/* Under the lock: whether nothing is moving, and nothing waits to be moved. */
bool cluster_is_at_rest(const struct cluster *cluster);

/* Under the lock: an object from its pool, which cannot fail. */
static inline void *cluster_take(struct cluster *cluster, size_t bytes)
{
    return post_take(&cluster->post, &cluster->pool, bytes);
}

/* Opens the lock, and publishes what is in flight. */
void cluster_unlock(struct cluster *cluster);

#endif
