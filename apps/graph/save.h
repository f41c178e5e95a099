/* Writing graphs and results as text, with the input's own ids. All calls are collective; rank 0
 * writes, and a file appears whole or not at all. */
#ifndef APPS_GRAPH_SAVE_H
#define APPS_GRAPH_SAVE_H

#include "common/failure.h"
#include "graph/edges.h"

/* A header, and a line for each reached vertex. Only rank 0's arrays are read. */
outcome save_depths(const char *name, const struct edge_list *list, const uint32_t *parents,
                    const uint32_t *depths);
outcome save_distances(const char *name, const struct edge_list *list, const double *distances);

/* Matrix Market if the name ends in .mtx, and otherwise an edge list. */
outcome save_graph(const char *name, const struct edge_list *list);

#endif
