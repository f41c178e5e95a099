/* What other ranks know of one value of a data. The cluster layer issues it while a job has the
 * data; the next write, or the drop, makes it expire. */
#ifndef COVEY_NODE_PASSPORT_H
#define COVEY_NODE_PASSPORT_H

#include "node/data.h"

struct passport {
    struct chain link;    /* Among the node's expired ones. */
    struct spinlock lock; /* Keeps `data` alive. */
    struct data *data;    /* NULL once it has expired. */
    atomic_int keeper;    /* The rank with the only copy, or COVEY_NO_RANK if this one has it. */
    atomic_int maker;     /* The rank that wrote it as a guest, or COVEY_NO_RANK. */
    bool is_fresh;        /* It is for what the present writer leaves, so it outlives that write. */
};

static inline struct passport *data_passport(const struct data *data)
{
    return atomic_load_explicit(&data->passport, memory_order_acquire);
}

/* For the data's writer. */
static inline void passport_expire(struct data *data)
{
    struct passport *passport = data_passport(data);
    if (!passport)
        return;
    atomic_store(&data->passport, NULL);
    spin_lock(&passport->lock);
    passport->data = NULL;
    spin_unlock(&passport->lock);
    inbox_post(&data->node->expired, &passport->link);
}

/* For a job that has the data. */
static inline int data_keeper(const struct data *data)
{
    const struct passport *passport = data_passport(data);
    return passport ? atomic_load(&passport->keeper) : COVEY_NO_RANK;
}

#endif
