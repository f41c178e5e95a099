/* 64-bit hashes that are the same on every rank. */
#ifndef COVEY_BASE_HASH_H
#define COVEY_BASE_HASH_H

#include <stdint.h>

/* Folds one more value into a hash. The order of the values matters. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    hash = ((hash + 1) * golden) ^ value;
    hash = (hash ^ (hash >> 32)) * golden;
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hash_add(hash, (unsigned char)*text);
    return hash;
}

#endif
