/* A graph as its input gave it: a list of edges, of which each rank holds a share. */
#ifndef APPS_GRAPH_EDGES_H
#define APPS_GRAPH_EDGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_VERTICES ((size_t)INT32_MAX)

/* The parent and the depth of a vertex that a search did not reach, and a vertex that is absent. */
#define NO_VERTEX UINT32_MAX
#define NO_DEPTH UINT32_MAX

struct edge {
    uint32_t from;
    uint32_t to;
};

/* Vertices are numbered from 0 in the order of the input's own ids. Self-loops and parallel edges
 * are kept. Only `count`, `edges` and `weights` differ between ranks. */
struct edge_list {
    size_t vertices;
    size_t count;   /* This rank's entries: any of them, and perhaps none. */
    uint64_t total; /* The job's. */
    struct edge *edges;
    double *weights;          /* Finite, not negative. NULL on all ranks or none: all are 1. */
    double largest_weight;    /* 1 without `weights`. */
    bool has_integer_weights; /* All are whole, and no path's length is beyond 2^53. */
    bool is_undirected;       /* Each entry stands for both directions. */
    uint64_t first_id;
    uint64_t *ids;         /* Ascending, by vertex. NULL if they count up from `first_id`. */
    char description[400]; /* One line on what was loaded. */
};

static inline uint64_t edge_list_id(const struct edge_list *list, uint32_t vertex)
{
    return list->ids ? list->ids[vertex] : list->first_id + vertex;
}

static inline double edge_list_weight(const struct edge_list *list, size_t index)
{
    return list->weights ? list->weights[index] : 1;
}

/* The vertex with this id, or NO_VERTEX. */
uint32_t edge_list_vertex(const struct edge_list *list, uint64_t id);

/* Adds a part to the description. */
__attribute__((format(printf, 2, 3))) void edge_list_describe(struct edge_list *list,
                                                              const char *format, ...);

/* Accepts a zeroed struct. */
void edge_list_free(struct edge_list *list);

#endif
