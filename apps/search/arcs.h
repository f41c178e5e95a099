/* The edges of the list as arcs between places, each with the segment that it enters. */
#ifndef APPS_SEARCH_ARCS_H
#define APPS_SEARCH_ARCS_H

#include "search/order.h"

struct arcs {
    size_t count;
    uint64_t *keys;  /* The source in the upper half, and the target within its segment below. */
    double *weights; /* Or NULL. */
};

static inline uint32_t key_source(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

static inline uint32_t key_target(uint64_t key)
{
    return (uint32_t)key;
}

/* Collective. Gives each segment's arcs, without self-loops, to the rank that `ranks` names for it.
 * `segments` starts zeroed, and is to be freed even after a failure. */
outcome arcs_deal(const struct edge_list *list, const struct order *order, const int *ranks,
                  struct arcs *segments);

/* By key. False without memory. */
bool arcs_sort(struct arcs *arcs, const struct shape *shape);

/* For any thread. Of sorted arcs that are parallel, keeps the lightest. */
void arcs_drop_parallel(struct arcs *arcs);

bool arcs_allocate(struct arcs *arcs, size_t count, bool has_weights);
void arcs_free(struct arcs *arcs);

#endif
