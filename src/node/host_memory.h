/* Host memory for values: in huge pages and, on a rank with GPUs, pinned and near them. */
#ifndef COVEY_NODE_HOST_MEMORY_H
#define COVEY_NODE_HOST_MEMORY_H

#include "base/arena.h"

#include <pthread.h>

struct node_config;

struct host_memory {
    const struct node_config *config;
    pthread_mutex_t lock;
    struct arena arena;
};

void host_memory_open(struct host_memory *memory, const struct node_config *config);
void host_memory_close(struct host_memory *memory);

/* From now on nothing is unpinned before close. */
void host_memory_keep_all(struct host_memory *memory);

/* From any thread. NULL, with the error message set, if there is no room. */
struct block *host_memory_take(struct host_memory *memory, size_t bytes);
void host_memory_give(struct host_memory *memory, struct block *block);

#endif
