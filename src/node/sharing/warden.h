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
    bool (*is_over)(void *context);
    void *context;
    uint64_t needs[QUEUE_SLOTS]; /* The newest task of each queue that it waits for, or 0. */
    bool is_for_all; /* Of the rank's jobs, so that running any of them delays nothing. */

    /* The rest starts as zeros. */
    struct list link;
    pid_t thread;
    uint64_t submitted; /* Jobs, when it began. */
    double stalled_at;
    _Atomic(covey_queue *) obstacle;
};

/* Waits as seat_wait does, and returns NULL. Or gives up, sets the error message, and returns the
 * suspended queue that nobody else would resume. */
covey_queue *vigil_keep(struct node *node, bool is_opener, struct vigil *vigil);

#endif
