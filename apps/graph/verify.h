/* Checks a search's result against the edge list, with none of the search's code.
 *
 * Both calls are collective, and every rank passes the whole result, indexed by vertex. A wrong one
 * gives OUTCOME_FAILED, and a message that names the rule and the vertices by their ids. */
#ifndef APPS_GRAPH_VERIFY_H
#define APPS_GRAPH_VERIFY_H

#include "common/failure.h"
#include "graph/edges.h"

/* The source is its own parent. A vertex that was not reached has NO_VERTEX and NO_DEPTH. */
outcome verify_bfs(const struct edge_list *list, uint32_t source, const uint32_t *parents,
                   const uint32_t *depths);

/* A vertex that was not reached is at INFINITY. Sums are compared exactly, as doubles. */
outcome verify_sssp(const struct edge_list *list, uint32_t source, const double *distances);

#endif
