/* Graph500's Kronecker graphs. */
#ifndef APPS_GRAPH_KRONECKER_H
#define APPS_GRAPH_KRONECKER_H

#include "graph/load.h"

/* Collective. Ranks hold consecutive parts of one sequence of edges, whatever their number. */
outcome kronecker_generate(const struct graph_flags *flags, struct graph_needs needs,
                           struct edge_list *list);

#endif
