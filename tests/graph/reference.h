/* The plainest of searches, to get right results for the tests. */
#ifndef TESTS_GRAPH_REFERENCE_H
#define TESTS_GRAPH_REFERENCE_H

#include "graph/edges.h"

/* The depths are right only for a list without weights. */
struct result {
    double *distances;
    uint32_t *parents;
    uint32_t *depths;
};

/* Collective. */
struct result reference_search(const struct edge_list *list, uint32_t source);
void result_free(struct result *result);

#endif
