/* Reachability along edges that are scattered over the ranks, for the verifier. */
#ifndef APPS_GRAPH_SPREAD_H
#define APPS_GRAPH_SPREAD_H

#include "graph/edges.h"
#include "graph/marks.h"

/* Collective. Marks, on every rank, all that the marked vertices reach along any rank's `arcs`,
 * which are directed. The marks must start the same on all ranks. Reorders the arcs. */
outcome spread_marks(marks *reached, size_t vertices, struct edge *arcs, size_t count);

#endif
