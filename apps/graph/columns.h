/* Which columns of an edge list hold the ends and the weight. */
#ifndef APPS_GRAPH_COLUMNS_H
#define APPS_GRAPH_COLUMNS_H

#include "graph/layout.h"

/* The value of --columns. */
outcome columns_parse(const char *text, struct columns *columns);

/* Whether a line is pandas' header for an index and columns without names: ",0,1". */
bool columns_are_numbered(struct span header);

/* Whether it is that, or names the columns of both ends. */
bool columns_are_named(struct span header);

/* Chooses by a header, which may be empty or a mere title, and a line of the data below it. Returns
 * why it cannot, or NULL. */
const char *columns_choose(struct span header, struct span data, bool wants_weights,
                           struct columns *columns);

#endif
