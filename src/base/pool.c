/* A free list for each size, refilled from what was given back and then from chunks. */
#include "base/pool.h"

#include <stdlib.h>

enum { CHUNK_BYTES = 64 * 1024 };

/* AddressSanitizer is told which objects are free, all but their links. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

static struct chain *mark_free(void *object, size_t size)
{
    struct chain *link = object;
    ASAN_POISON_MEMORY_REGION(link + 1, pool_footprint(size) - sizeof *link);
    return link;
}

bool pool_reserve(struct pool *pool, size_t bytes)
{
    if (pool->fresh_bytes >= bytes)
        return true;
    /* Twice the request, or a steady large one would abandon a chunk for each object carved. */
    bytes = pool_footprint(2 * bytes > CHUNK_BYTES ? 2 * bytes : CHUNK_BYTES);
    struct chain *chunk = aligned_alloc(CACHE_LINE, CACHE_LINE + bytes);
    if (!chunk)
        return false;
    chunk->next = pool->chunks;
    pool->chunks = chunk;
    pool->fresh = (char *)chunk + CACHE_LINE;
    pool->fresh_bytes = bytes;
    ASAN_POISON_MEMORY_REGION(pool->fresh, bytes);
    return true;
}

static void *carve(struct pool *pool, size_t size)
{
    if (!pool_reserve(pool, size))
        return NULL;
    void *object = pool->fresh;
    pool->fresh += size;
    pool->fresh_bytes -= size;
    ASAN_UNPOISON_MEMORY_REGION(object, size);
    return object;
}

void *pool_take(struct pool *pool, size_t size)
{
    size = pool_footprint(size);
    if (size > POOL_LARGEST)
        return aligned_alloc(CACHE_LINE, size);
    size_t class = size / CACHE_LINE;
    struct chain *object = pool->spare[class];
    if (!object && !inbox_is_empty(&pool->returned[class]))
        object = atomic_exchange(&pool->returned[class].newest, NULL);
    if (!object)
        return carve(pool, size);
    ASAN_UNPOISON_MEMORY_REGION(object, size);
    pool->spare[class] = object->next;
    for (size_t offset = 0; object->next && offset < size; offset += CACHE_LINE)
        __builtin_prefetch((char *)object->next + offset, 1);
    return object;
}

void pool_give(struct pool *pool, void *object, size_t size)
{
    if (size > POOL_LARGEST)
        free(object);
    else
        inbox_post(&pool->returned[pool_footprint(size) / CACHE_LINE], mark_free(object, size));
}

void pool_give_batch(struct pool *pool, struct pool_batch *batch)
{
    if (batch->objects.first)
        inbox_post_all(&pool->returned[batch->footprint / CACHE_LINE], batch->objects);
    batch->objects.first = NULL;
}

void pool_give_later(struct pool *pool, struct pool_batch *batch, void *object, size_t size)
{
    if (size > POOL_LARGEST) {
        free(object);
        return;
    }
    if (pool_footprint(size) != batch->footprint)
        pool_give_batch(pool, batch);
    batch->footprint = pool_footprint(size);
    fifo_push(&batch->objects, mark_free(object, size));
}

void pool_free(struct pool *pool)
{
    while (pool->chunks) {
        struct chain *chunk = pool->chunks;
        pool->chunks = chunk->next;
        free(chunk);
    }
}
