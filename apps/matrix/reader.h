/* Reading a matrix from a Matrix Market or .npy file, without MPI or Covey. */
#ifndef APPS_MATRIX_READER_H
#define APPS_MATRIX_READER_H

#include "common/input.h"

/* A rectangle of values: the one at (row + i, column + j) is at i * row_step + j * column_step. */
struct panel {
    size_t row;
    size_t column;
    size_t rows;
    size_t columns;
    size_t row_step;
    size_t column_step;
    const double *values;
};

/* Where values go. The matrix is the sum of all the panels given to `add`. */
struct sink {
    void (*add)(const struct panel *panel, const void *context);
    const void *context;
    double largest; /* Values beyond this magnitude, and NaN, are refused. */
};

enum symmetry { SYMMETRY_GENERAL, SYMMETRY_SYMMETRIC, SYMMETRY_SKEW };

struct market_header {
    bool is_coordinate;
    bool is_pattern;
    enum symmetry symmetry;
    size_t entries;
};

struct npy_header {
    size_t element_size;
    bool is_big_endian;
    bool is_fortran_order;
};

struct reader {
    struct input input;
    size_t rows; /* Both from 1 to INT_MAX. */
    size_t columns;
    bool is_npy;
    bool may_be_cut; /* After reading: nothing shows that its last number is whole. */
    struct market_header market;
    struct npy_header npy;
};

/* Tells the format from the content and reads the header. Call reader_close even if it fails. */
outcome reader_open(struct reader *reader, const char *name);

/* Reads the values and checks that nothing follows them, in memory that does not grow with them. */
outcome reader_read(struct reader *reader, const struct sink *sink);

/* Accepts a zeroed struct. */
void reader_close(struct reader *reader);

/* For the formats: why a sink cannot take a value, or NULL if it can. */
const char *sink_objection(const struct sink *sink, double value);

/* For the formats: checks and keeps the shape. */
outcome reader_set_shape(struct reader *reader, size_t rows, size_t columns);

#endif
