/* Comparing what a file held with the counts that it gives. Every rank gets the same answer. */
#ifndef APPS_GRAPH_COUNTS_H
#define APPS_GRAPH_COUNTS_H

#include "graph/share.h"

/* Refuses a file that has too few or too many edges or lines, or a one-sided METIS edge. */
outcome counts_check(const struct share *share);

/* Whether an edge list's first line is an edge, whatever the vertices of the others. */
bool first_line_is_plain(const struct share *share);

/* Otherwise, decides by those vertices, which the list must have by now. */
outcome first_line_judge(const struct share *share, bool *is_edge);

#endif
