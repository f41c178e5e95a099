/* The comments, titles, header and counts that may stand above an edge list. */
#ifndef APPS_GRAPH_PREAMBLE_H
#define APPS_GRAPH_PREAMBLE_H

#include "graph/layout.h"

struct preamble {
    const struct graph_flags *flags;
    struct input *input; /* Its `line` is the one being judged. */
    struct layout *layout;

    char header[4096]; /* The last line that may name the columns. */
    size_t header_line;
    size_t titles;
    size_t title_width;  /* The last one's fields. */
    size_t suspect_line; /* A title that may be a damaged edge, if the data is as wide. */
    size_t suspect_width;
    size_t konect_line;
    bool is_bipartite;
};

void preamble_comment(struct preamble *preamble, struct span line);

/* Whether a line that is neither blank nor a comment has numbers where the data would. */
bool preamble_is_numeric(const struct preamble *preamble, struct span line);

/* Takes such a line as a title, a header or the first line, or else says that the data begins. */
outcome preamble_offer(struct preamble *preamble, struct span line, bool *is_data);

/* Completes the layout. `data` is its first line, or empty at the end of the file. */
outcome preamble_finish(struct preamble *preamble, struct span data);

#endif
