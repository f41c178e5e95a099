/* The figures that sum up a search's result. They do not check it. */
#ifndef APPS_GRAPH_TALLY_H
#define APPS_GRAPH_TALLY_H

#include "common/failure.h"
#include "graph/edges.h"

struct tally {
    size_t reached; /* With the source. */
    double max_distance;
    long double distance_sum; /* Exact for whole distances, up to 2^64. */
    /* Graph500's count for TEPS: the entries of the list that leave a reached vertex, with
     * self-loops and parallel edges. An undirected entry counts once. */
    uint64_t traversed_edges;
};

/* Collective. Every rank passes the whole result, as for verify.h, and gets the same figures. */
outcome tally_depths(const struct edge_list *list, const uint32_t *depths, struct tally *tally);
outcome tally_distances(const struct edge_list *list, const double *distances, struct tally *tally);

#endif
