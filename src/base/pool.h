/* Recycled objects of small sizes, aligned to cache lines, so that the task path does not call
 * malloc. One thread at a time takes; any thread gives back. Zero is an empty pool. */
#ifndef COVEY_BASE_POOL_H
#define COVEY_BASE_POOL_H

#include "base/chain.h"
#include "base/spinlock.h"

enum { POOL_LARGEST = 4096, POOL_CLASSES = POOL_LARGEST / CACHE_LINE + 1 };

struct pool {
    struct chain *spare[POOL_CLASSES];
    struct chain *chunks;
    char *fresh;
    size_t fresh_bytes;
    _Alignas(CACHE_LINE) struct inbox returned[POOL_CLASSES];
};

/* Objects of one size that a thread has yet to give back. Zero is empty. */
struct pool_batch {
    struct fifo objects;
    size_t footprint;
};

/* What an object of this size takes from a reservation. */
static inline size_t pool_footprint(size_t size)
{
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

/* After success, taking objects of at most POOL_LARGEST each and `bytes` in all cannot fail. */
bool pool_reserve(struct pool *pool, size_t bytes);

/* Uninitialised memory, or NULL. Objects beyond POOL_LARGEST come from malloc. */
void *pool_take(struct pool *pool, size_t size);

/* `size` is the one that it was taken with. */
void pool_give(struct pool *pool, void *object, size_t size);

/* The same, for one atomic operation on each run of objects of the same size. */
void pool_give_later(struct pool *pool, struct pool_batch *batch, void *object, size_t size);
void pool_give_batch(struct pool *pool, struct pool_batch *batch);

/* Frees every object of at most POOL_LARGEST, given back or not. */
void pool_free(struct pool *pool);

#endif
