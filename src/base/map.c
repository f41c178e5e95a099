/* Open addressing with linear probing, at most half full. */
#include "base/map.h"
#include "base/hash.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

static size_t natural_index(const struct map *map, uint64_t key)
{
    return hash_add(0, key) & (map->capacity - 1);
}

/* The key's slot, or the free one where it would go. */
static struct map_slot *probe(const struct map *map, uint64_t key)
{
    size_t index = natural_index(map, key);
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

static bool grow(struct map *map)
{
    struct map larger = {.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY,
                         .count = map->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *probe(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

void *map_find(const struct map *map, uint64_t key)
{
    return map->count ? probe(map, key)->value : NULL;
}

bool map_add(struct map *map, uint64_t key, void *value)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    *probe(map, key) = (struct map_slot){key, value};
    map->count++;
    return true;
}

/* Moves back the entries whose probes passed through the slot that is being freed. */
static void close_gap(struct map *map, size_t gap)
{
    size_t mask = map->capacity - 1;
    for (size_t i = (gap + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        size_t displacement = (i - natural_index(map, map->slots[i].key)) & mask;
        if (displacement >= ((i - gap) & mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap].value = NULL;
}

void *map_remove(struct map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    struct map_slot *slot = probe(map, key);
    void *value = slot->value;
    if (value) {
        close_gap(map, (size_t)(slot - map->slots));
        map->count--;
    }
    return value;
}

void map_free(struct map *map, void (*release)(void *value))
{
    for (size_t i = 0; release && i < map->capacity; i++)
        if (map->slots[i].value)
            release(map->slots[i].value);
    free(map->slots);
    *map = (struct map){0};
}
