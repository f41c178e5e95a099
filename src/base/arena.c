/* Segregated free lists, with free neighbours merged at once. */
#include "base/arena.h"

/* How many blocks of about the right size are tried before a larger one is split. */
enum { NEAR_FIT_TRIES = 8 };

static int bin_of(size_t size)
{
    return ARENA_BINS - 1 - __builtin_clzll(size);
}

static bool is_whole_slab(const struct block *block)
{
    return !block->before && !block->after;
}

static void shelve(struct arena *arena, struct block *block)
{
    block->is_free = true;
    list_insert_after(&arena->bins[bin_of(block->size)], &block->link);
    if (is_whole_slab(block))
        arena->empty_bytes += block->size;
}

static void unshelve(struct arena *arena, struct block *block)
{
    block->is_free = false;
    list_remove(&block->link);
    if (is_whole_slab(block))
        arena->empty_bytes -= block->size;
}

static void put_slab(struct arena *arena, struct block *slab)
{
    unshelve(arena, slab);
    arena->bytes -= slab->size;
    arena->source.put(arena->source.context, slab->ptr, slab->size);
    pool_give(&arena->blocks, slab, sizeof *slab);
}

static void put_empty_slabs(struct arena *arena)
{
    for (int bin = 0; bin < ARENA_BINS && arena->empty_bytes; bin++) {
        LIST_EACH (link, &arena->bins[bin]) {
            struct block *block = CONTAINER(link, struct block, link);
            if (is_whole_slab(block))
                put_slab(arena, block);
        }
    }
}

static struct block *get_slab(struct arena *arena, size_t size)
{
    if (!pool_reserve(&arena->blocks, 2 * pool_footprint(sizeof(struct block))))
        return NULL;
    void *ptr = arena->source.get(arena->source.context, size);
    if (!ptr)
        return NULL;
    struct block *slab = pool_take(&arena->blocks, sizeof *slab);
    *slab = (struct block){.ptr = ptr, .size = size, .is_untouched = true};
    arena->bytes += size;
    shelve(arena, slab);
    return slab;
}

static struct block *grow(struct arena *arena, size_t size)
{
    /* None of them was large enough. */
    put_empty_slabs(arena);
    const struct arena_source *source = &arena->source;
    size_t room = source->limit > arena->bytes ? source->limit - arena->bytes : 0;
    if (size > room)
        return NULL;
    size_t wanted = arena->bytes > source->smallest_slab ? arena->bytes : source->smallest_slab;
    wanted = wanted < source->largest_slab ? wanted : source->largest_slab;
    /* Buffers tend to be of one size, and a multiple of it wastes nothing. */
    size_t count = (wanted < room ? wanted : room) / size;
    struct block *slab = count > 1 ? get_slab(arena, count * size) : NULL;
    return slab ? slab : get_slab(arena, size);
}

static struct block *first_fit(const struct list *bin, size_t size, size_t tries)
{
    for (struct list *link = bin->next; link != bin && tries > 0; link = link->next, tries--) {
        struct block *block = CONTAINER(link, struct block, link);
        if (block->size >= size)
            return block;
    }
    return NULL;
}

static struct block *find(const struct arena *arena, size_t size)
{
    struct block *block = NULL;
    for (int bin = bin_of(size); bin < ARENA_BINS && !block; bin++)
        block = first_fit(&arena->bins[bin], size, NEAR_FIT_TRIES);
    return block ? block : first_fit(&arena->bins[bin_of(size)], size, (size_t)-1);
}

static void split(struct arena *arena, struct block *block, size_t size)
{
    struct block *rest = pool_take(&arena->blocks, sizeof *rest);
    *rest = (struct block){.ptr = block->ptr + size,
                           .size = block->size - size,
                           .before = block,
                           .after = block->after,
                           .is_untouched = block->is_untouched};
    if (block->after)
        block->after->before = rest;
    block->after = rest;
    block->size = size;
    shelve(arena, rest);
}

/* Neither block is in a bin. */
static void absorb_next(struct arena *arena, struct block *block)
{
    struct block *next = block->after;
    block->size += next->size;
    block->after = next->after;
    if (next->after)
        next->after->before = block;
    pool_give(&arena->blocks, next, sizeof *next);
}

void arena_init(struct arena *arena, const struct arena_source *source)
{
    *arena = (struct arena){.source = *source};
    for (int bin = 0; bin < ARENA_BINS; bin++)
        list_init(&arena->bins[bin]);
    list_init(&arena->taken);
}

struct block *arena_take(struct arena *arena, size_t bytes)
{
    size_t size = arena_footprint(bytes);
    if (size == 0 || !pool_reserve(&arena->blocks, pool_footprint(sizeof(struct block))))
        return NULL;
    struct block *block = find(arena, size);
    if (!block)
        block = grow(arena, size);
    if (!block)
        return NULL;
    unshelve(arena, block);
    if (block->size > size)
        split(arena, block, size);
    list_append(&arena->taken, &block->link);
    return block;
}

void arena_give(struct arena *arena, struct block *block)
{
    list_remove(&block->link);
    if (block->after && block->after->is_free) {
        unshelve(arena, block->after);
        absorb_next(arena, block);
    }
    if (block->before && block->before->is_free) {
        block = block->before;
        unshelve(arena, block);
        absorb_next(arena, block);
    }
    block->is_untouched = false;
    shelve(arena, block);
    if (is_whole_slab(block) &&
        (arena->empty_bytes > arena->source.keep || arena->bytes > arena->source.limit))
        put_slab(arena, block);
}

bool arena_regroup(struct arena *arena, size_t bytes)
{
    put_empty_slabs(arena);
    return get_slab(arena, arena_footprint(bytes)) != NULL;
}

void arena_free(struct arena *arena)
{
    while (!list_is_empty(&arena->taken))
        arena_give(arena, CONTAINER(arena->taken.next, struct block, link));
    put_empty_slabs(arena);
    pool_free(&arena->blocks);
}
