/* Seeded graphs of the shapes and weights that searches treat differently. */
#ifndef TESTS_GRAPH_RANDOM_H
#define TESTS_GRAPH_RANDOM_H

#include "base/hash.h"
#include "graph/edges.h"

/* Below `limit`. */
static inline uint32_t random_next(uint64_t *state, size_t limit)
{
    *state = hash_add(*state, 1);
    return (uint32_t)(*state % limit);
}

/* This rank's share. Every rank draws the same numbers. */
struct edge_list random_list(uint64_t *state, bool has_weights);

#endif
