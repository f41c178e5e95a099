/* Parsing some of a file's lines of data. Any thread may, as nothing here records a failure. */
#ifndef APPS_GRAPH_PIECE_H
#define APPS_GRAPH_PIECE_H

#include "graph/layout.h"

/* An edge, with the file's own ids. */
struct entry {
    uint64_t ends[2];
    double weight;
};

/* Counts that add up over pieces and ranks. */
struct totals {
    uint64_t lines;
    uint64_t rows; /* Lines that are not comments: in METIS, vertices. */
    uint64_t entries;
    uint64_t missing_weights;
    uint64_t pointed_weights;
    uint64_t comma_weights;
    uint64_t numbered_rows; /* See the layout's `row_offset`. */
    uint64_t path_steps;    /* Edges from an id to the next. */
    uint64_t open_lines;    /* Ended by the file, and not by a line feed. */
    uint64_t neighbours;    /* In METIS, but for self-loops. */
    uint64_t asymmetry;     /* In METIS: 0 if every edge is listed at both ends. */
};

enum { TOTALS_WORDS = sizeof(struct totals) / sizeof(uint64_t) };

/* Start it zeroed, and free `entries`. It may be used again. */
struct piece {
    struct span text;
    struct totals totals;
    struct entry *entries;
    size_t capacity;

    /* Set these to the counts before the text. After a failure they are those of its line. */
    uint64_t line;
    uint64_t row;
    outcome result;
    char message[300];
};

/* Starts the totals, with the lines and the rows. */
void piece_count(struct piece *piece);

void piece_parse(struct piece *piece, const struct layout *layout);

#endif
