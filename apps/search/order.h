/* Ordering the vertices by degree, and cutting that order into segments. */
#ifndef APPS_SEARCH_ORDER_H
#define APPS_SEARCH_ORDER_H

#include "common/failure.h"
#include "graph/edges.h"
#include "search/format.h"

/* The same on every rank. */
struct order {
    uint32_t *places;   /* By vertex of the list. */
    uint32_t *vertices; /* By place. */
    /* The places that segments cover. Vertices without an edge come last, and mostly lie beyond. */
    uint32_t covered;
    uint32_t hubs;    /* So many of the first have a degree in the thousands. */
    uint64_t arcs;    /* With parallel ones, and without self-loops. */
    double branching; /* The mean number of arcs that leave an arc's target. */
    struct degrees degrees;
    size_t segment_count;
    uint32_t *cuts; /* Where each segment begins, and the last one ends. */
};

/* Collective. There are `wanted` segments, unless the graph is too small or too large for that.
 * Call order_free even if it fails. */
outcome order_create(struct order *order, const struct edge_list *list, size_t wanted);
void order_free(struct order *order);

#endif
