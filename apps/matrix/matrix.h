/* A matrix of floats or doubles, cut into tiles that are dealt over a grid of ranks. A rank stores
 * only its own tiles. All calls are local unless marked. */
#ifndef APPS_MATRIX_MATRIX_H
#define APPS_MATRIX_MATRIX_H

#include "common/failure.h"

#include <covey/covey.h>

/* The rows, or the columns. Tile i belongs to the grid's row or column i % grid. */
struct axis {
    size_t extent;
    size_t tile;
    size_t grid;
};

/* Grid position (i, j) is rank i * columns.grid + j; any ranks beyond the grid hold nothing. */
struct matrix {
    const char *name;
    struct axis rows;
    struct axis columns;
    size_t element_size;
    bool is_interleaved; /* One column-major array, as in ScaLAPACK, rather than tile by tile. */
    int rank;            /* Whose share this is. */
    void *storage;       /* matrix_bytes long. */
    covey_array *array;  /* After matrix_share. */
};

/* A rectangle of this rank's elements, column by column. */
struct block {
    size_t row;
    size_t column;
    size_t rows;
    size_t columns;
    size_t stride;
    size_t element_size;
    void *ptr;
};

size_t axis_tiles(const struct axis *axis);

/* The length of one tile: the last may be short. */
size_t axis_length(const struct axis *axis, size_t tile);

int matrix_owner(const struct matrix *matrix, size_t tile_row, size_t tile_column);

/* How many rows and bytes this rank stores. The bytes are a double, since a file's header
 * may ask for more than a size_t can count. */
size_t matrix_local_rows(const struct matrix *matrix);
double matrix_bytes(const struct matrix *matrix);

/* One of this rank's tiles. */
struct block matrix_tile(const struct matrix *matrix, size_t tile_row, size_t tile_column);

/* Refuses more tiles than it is reasonable to keep handles for. Every rank finds the same. */
outcome matrix_check_tiles(const struct matrix *matrix);

/* Collective. Makes `array`, over pinned memory from the runtime unless there is `storage`
 * already. Both last until the runtime closes. */
outcome matrix_share(struct matrix *matrix, covey_runtime *runtime);

typedef void block_visitor(const struct block *block, const void *context);

/* Visits this rank's elements in blocks, from several threads at once. Blocks that share a column
 * come from one thread. */
void matrix_visit(const struct matrix *matrix, block_visitor *visit, const void *context);

/* The same, but blocks that share a row come from one thread, from left to right. */
void matrix_visit_by_rows(const struct matrix *matrix, block_visitor *visit, const void *context);

static inline double block_get(const struct block *block, size_t row, size_t column)
{
    size_t index = row + column * block->stride;
    return block->element_size == sizeof(float) ? ((const float *)block->ptr)[index]
                                                : ((const double *)block->ptr)[index];
}

static inline void block_set(const struct block *block, size_t row, size_t column, double value)
{
    size_t index = row + column * block->stride;
    if (block->element_size == sizeof(float))
        ((float *)block->ptr)[index] = (float)value;
    else
        ((double *)block->ptr)[index] = value;
}

#endif
