/* Writing a segment's sorted arcs in the forms that kernels read. For any thread. */
#ifndef APPS_SEARCH_PACK_H
#define APPS_SEARCH_PACK_H

#include "search/arcs.h"

/* Fills in the rest of a shape that has its vertices. */
void pack_measure(const struct arcs *arcs, struct shape *shape);

/* Into rows_words and columns_words of memory. */
void pack_rows(const struct arcs *arcs, const struct shape *shape, void *ptr);
void pack_columns(const struct arcs *arcs, const struct shape *shape, void *ptr);

#endif
