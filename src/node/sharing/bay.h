/* A bay is a part of a GPU that takes tasks by itself: the whole of it, some streams, or a
 * partition. In it each queue has a channel, which is its streams and its pipeline. */
#ifndef COVEY_NODE_SHARING_BAY_H
#define COVEY_NODE_SHARING_BAY_H

#include "base/chain.h"
#include "node/device.h"
#include "node/sharing/queue.h"

struct channel {
    uint64_t streams; /* A bit for each of the GPU's; 0 until it is opened. */
    int launched;
    bool is_draining; /* Its interrupted tasks must finish, though its queue is suspended. */
};

struct bay {
    /* Fixed. */
    int streams;
    int sms; /* 0 without a partition. */
    void *partition;
    bool groups[MAX_SM_GROUPS];

    struct chain posting;
    atomic_bool is_retired; /* No context has it. The GPU's thread frees it after its last task. */

    /* The rest belongs to the GPU's thread. */
    struct list link;
    int jobs; /* Taken, and not retired. */
    int lined_up;
    int parked;
    void *last_end;          /* Of the latest timed kernel that was seen to end, or NULL. */
    struct channel ordinary; /* For the tasks in no queue. */
    struct channel channels[QUEUE_SLOTS];
};

/* Under the contexts' `changing` lock. It may take the SMs that `owner`, if any, has now. */
covey_status bay_create(struct node *node, covey_memory memory, const covey_context *owner,
                        int streams, int sms, struct bay **result);

/* Accepts NULL. It has no streams. */
void bay_free(const struct node *node, struct bay *bay);

#endif
