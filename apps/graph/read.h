/* Reading a graph from a user's file. */
#ifndef APPS_GRAPH_READ_H
#define APPS_GRAPH_READ_H

#include "graph/load.h"

/* Collective. Fills in the vertices, the edges and their weights. */
outcome read_graph(const struct graph_flags *flags, struct graph_needs needs,
                   struct edge_list *list);

#endif
