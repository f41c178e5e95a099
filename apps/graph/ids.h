/* Numbering an edge list's ids, which may be sparse. While it reads, each rank numbers ids as it
 * meets them, so that an edge takes 8 bytes from the start; at the end all agree on one order. */
#ifndef APPS_GRAPH_IDS_H
#define APPS_GRAPH_IDS_H

#include "common/failure.h"
#include "graph/edges.h"

/* Start it zeroed. */
struct id_table {
    uint64_t *ids; /* By this rank's number. */
    size_t count;
    uint32_t *slots; /* A hash table of numbers, at most half full. */
    size_t slot_count;
};

/* This rank's number for an id, or NO_VERTEX. Threads may call it together. */
uint32_t id_table_find(const struct id_table *table, uint64_t id);

/* Starts fetching the memory that id_table_find will want first. */
void id_table_prefetch(const struct id_table *table, uint64_t id);

/* As id_table_find, but numbers an id that is new. */
outcome id_table_add(struct id_table *table, uint64_t id, uint32_t *number);

/* Collective. Sets the list's `vertices` and `ids` to the ids of all ranks. May be repeated. */
outcome id_table_unite(const struct id_table *table, struct edge_list *list);

/* After that, changes the list's edges from this rank's numbers to vertices. Spoils the table. */
void id_table_renumber(struct id_table *table, struct edge_list *list);

void id_table_free(struct id_table *table);

#endif
