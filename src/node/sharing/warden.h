/* The thread that watches suspended queues. It ends time slices, opens gates that hold up too much,
 * and ends waits that would never return. It makes no call that a closed gate could block. */
#ifndef COVEY_NODE_SHARING_WARDEN_H
#define COVEY_NODE_SHARING_WARDEN_H

#include "node/node.h"

covey_status warden_start(struct node *node);

/* Once the node is closing. */
void warden_stop(struct node *node);

/* A wait that may need suspended queues. */
struct vigil {
    struct wait wait;
    uint64_t needs[QUEUE_SLOTS]; /* The newest task of each queue that it waits for, or 0. */

    /* The rest starts as zeros. */
    struct list link;
    pid_t thread;
    uint64_t submitted; /* Jobs, when it began. */
    double stalled_at;
    _Atomic(covey_queue *) obstacle;
};

/* Waits as seat_wait does, and returns NULL. Or gives up on a suspended queue that nobody else
 * would resume, and returns that. */
covey_queue *vigil_keep(struct node *node, struct vigil *vigil);

/* For a rank at rest: whether a queue's tasks may yet run, with no help from the calling thread.
 * Names a queue that they wait for that thread to resume, if there is one. */
bool queues_may_go_on(struct node *node, char *name, size_t size);

#endif
