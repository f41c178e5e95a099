/* The vertices that searches start from. */
#ifndef APPS_GRAPH_SOURCES_H
#define APPS_GRAPH_SOURCES_H

#include "graph/edges.h"
#include "graph/flags.h"

enum { MOST_SOURCES = 16 };

struct sources {
    size_t count; /* At least 1. */
    uint32_t vertices[MOST_SOURCES];
};

/* Collective. The vertex of --source, or else distinct seeded ones that have an edge to another
 * vertex: MOST_SOURCES of them, or all there are. They do not depend on the number of ranks. */
outcome sources_choose(const struct graph_flags *flags, const struct edge_list *list,
                       struct sources *sources);

#endif
