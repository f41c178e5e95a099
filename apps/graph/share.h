/* A rank's share of a file's edges, as it grows block by block. */
#ifndef APPS_GRAPH_SHARE_H
#define APPS_GRAPH_SHARE_H

#include "graph/ids.h"
#include "graph/piece.h"

enum { MOST_PIECES = 32 };

/* Set the first three, and zero the rest. */
struct share {
    const char *name;
    const struct layout *layout;
    struct edge_list *list;

    struct totals totals; /* The job's so far. Start `lines` at those above the data. */
    size_t capacity;
    struct id_table ids; /* Of an edge list, whose edges have its numbers until the end. */
    struct piece pieces[MOST_PIECES];
};

/* Collective. Parses a round of blocks with each rank's threads. A failure is the file's first. */
outcome share_add(struct share *share, struct span text);

/* Collective. Gives every rank weights if any has them, and frees the spare room. */
outcome share_finish(struct share *share);

/* Leaves the list alone. */
void share_free(struct share *share);

#endif
