/* What the top of a graph file says about the lines below it. */
#ifndef APPS_GRAPH_LAYOUT_H
#define APPS_GRAPH_LAYOUT_H

#include "graph/fields.h"
#include "matrix/reader.h"

/* Counted from 0. */
enum { MOST_COLUMNS = 64, NO_COLUMN = MOST_COLUMNS };

struct columns {
    size_t from;
    size_t to;
    size_t weight; /* Or NO_COLUMN. */
    size_t least;  /* Fields on a line. */
    size_t most;
};

/* A first line of one to three whole numbers, which may be an edge or the graph's counts. Only the
 * rest of the file can tell. */
struct first_line {
    size_t line; /* 0 if there is none. */
    char text[128];
    uint64_t numbers[3];
    size_t width;
    bool is_above_header;
};

/* It holds no pointers, so that rank 0 can send it to the others. */
struct layout {
    enum graph_format format;
    char separator;
    enum decimal_mark decimal;
    struct columns columns;
    size_t width; /* The fields of an edge list's first line of data, after `first`. */
    bool reads_weights;
    size_t vertex_fields;  /* In METIS, before a line's neighbours. */
    bool has_edge_weights; /* In METIS, after each neighbour. */
    bool is_undirected;
    bool says_symmetric; /* KONECT's banner or SNAP's comment does. */

    size_t vertices;   /* With ids from 1. For an edge list, 0. */
    uint64_t promised; /* Edges, if a line gives their number. */
    size_t promise_line;
    struct first_line first;
    size_t header_line; /* The last title or header above an edge list, or 0. */
    /* That line has two fields, and the data three, of which the first may number the rows. It
     * would then always be the line's number less `row_offset`. */
    bool may_number_rows;
    uint64_t row_offset;
};

/* Consumes the lines above the data. `reader` has its input open, and nothing else set. */
outcome layout_read(struct reader *reader, const struct graph_flags *flags, bool wants_weights,
                    struct layout *layout);

#endif
