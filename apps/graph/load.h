/* Reading or generating the graph that the flags name. */
#ifndef APPS_GRAPH_LOAD_H
#define APPS_GRAPH_LOAD_H

#include "graph/edges.h"
#include "graph/flags.h"

/* What a program will do with a graph. The sizes, which may be 0, are what it allocates besides the
 * list, so that a graph too large for memory is refused before it is read. */
struct graph_needs {
    bool weights;
    double bytes_per_vertex; /* On each rank. */
    double bytes_per_edge;   /* For each entry of a rank's share. */
};

/* What a rank then needs for a graph of which it has `share` entries. */
static inline double graph_bytes(struct graph_needs needs, size_t vertices, uint64_t share)
{
    size_t entry = sizeof(struct edge) + (needs.weights ? sizeof(double) : 0);
    return needs.bytes_per_vertex * (double)vertices +
           (needs.bytes_per_edge + (double)entry) * (double)share;
}

/* Collective. Checks the flags, and that --out can be written; loads the graph; obeys --save-graph.
 * Call edge_list_free afterwards, even if this fails. */
outcome graph_load(const struct graph_flags *flags, struct graph_needs needs,
                   struct edge_list *list);

#endif
