/* Cuts buffers out of large slabs, which are slow to get (pinned or GPU memory). It never touches
 * the memory itself, and it is for one thread at a time. */
#ifndef COVEY_BASE_ARENA_H
#define COVEY_BASE_ARENA_H

#include "base/list.h"
#include "base/pool.h"

enum { ARENA_ALIGNMENT = 256, ARENA_BINS = 64 };

struct block {
    char *ptr;
    size_t size;
    struct block *before; /* Neighbours in the slab. */
    struct block *after;
    struct list link; /* In a bin while it is free, else in `taken`. */
    bool is_free;
    bool is_untouched; /* Never handed out since its slab was got. */
};

struct arena_source {
    void *(*get)(void *context, size_t bytes); /* NULL if it cannot. */
    void (*put)(void *context, void *ptr, size_t bytes);
    void *context;
    size_t limit;         /* On all slabs together. */
    size_t keep;          /* On the empty slabs that are kept for later. */
    size_t smallest_slab; /* Slabs double from this size to the next, unless a buffer is larger. */
    size_t largest_slab;
};

struct arena {
    struct arena_source source;
    size_t bytes;
    size_t empty_bytes;
    struct list bins[ARENA_BINS]; /* Free blocks, by the logarithm of their size. */
    struct list taken;
    struct pool blocks;
};

/* What a buffer takes from a slab. */
static inline size_t arena_footprint(size_t bytes)
{
    return (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
}

void arena_init(struct arena *arena, const struct arena_source *source);

/* A buffer of `bytes` > 0, or NULL if there is no room within the limit. */
struct block *arena_take(struct arena *arena, size_t bytes);

void arena_give(struct arena *arena, struct block *block);

/* Swaps the empty slabs for one of exactly `bytes`, even if that passes the limit. */
bool arena_regroup(struct arena *arena, size_t bytes);

/* Puts back every slab, with whatever is still taken. */
void arena_free(struct arena *arena);

#endif
