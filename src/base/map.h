/* A hash table from 64-bit keys to pointers other than NULL. Zero is empty. */
#ifndef COVEY_BASE_MAP_H
#define COVEY_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot. */
};

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* NULL if the key is absent. */
void *map_find(const struct map *map, uint64_t key);

/* Adds a key that is absent. False if memory ran out. */
bool map_add(struct map *map, uint64_t key, void *value);

/* Returns what the key held, or NULL. */
void *map_remove(struct map *map, uint64_t key);

/* Calls `release`, unless it is NULL, on each value, and leaves the map empty. */
void map_free(struct map *map, void (*release)(void *value));

#endif
