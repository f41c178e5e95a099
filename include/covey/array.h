/* Arrays of one or two dimensions, cut into tiles that are handles and spread over the ranks. */
#ifndef COVEY_ARRAY_H
#define COVEY_ARRAY_H

#include <covey/status.h>

typedef struct covey_array_spec {
    size_t size;
    const char *name;
    size_t rows;
    size_t columns;      /* Default 1. */
    size_t tile_rows;    /* Default `rows`. The last tile of each dimension may be smaller. */
    size_t tile_columns; /* Default `columns`. */
    size_t element_size; /* In bytes. Required. */
    bool is_private;     /* Its tiles are this rank's alone. By default they are shared. */

    /* Block-cyclic by default: tile (i, j) is on rank (i % grid_rows) * grid_columns +
     * j % grid_columns. With both zero, a single column or row of tiles is dealt over all ranks,
     * and anything else over the squarest grid with grid_rows <= grid_columns. */
    int grid_rows;
    int grid_columns;
    /* Or the user's mapping, which gives the same answers on every rank. */
    int (*owner)(size_t tile_row, size_t tile_column, void *user);

    /* Optional: the user's memory, column by column with `stride` elements between columns. It is
     * this rank's tiles packed as in ScaLAPACK or, if private or with `owner`, the whole array.
     * `stride` defaults to the number of rows stored. */
    void *ptr;
    size_t stride;
    /* Or a buffer for each tile of this rank. `*stride` arrives as the tile's rows. */
    void *(*tile_ptr)(size_t tile_row, size_t tile_column, size_t *stride, void *user);
    covey_memory memory; /* Where `ptr`, or what `tile_ptr` returns, is. */

    void *user; /* For `owner` and `tile_ptr`, which are called only during creation. */

    /* For each tile, as in covey_handle_spec. */
    covey_kernel *combine;
    covey_kernel *identity;
    bool is_counted;
} covey_array_spec;

#define COVEY_ARRAY(...) ((covey_array_spec){.size = sizeof(covey_array_spec), __VA_ARGS__})

/* Collective, unless the array is private. Tiles in Covey's memory start as zeros. */
COVEY_API covey_status covey_array_create(covey_runtime *runtime, const covey_array_spec *spec,
                                          covey_array **array);

/* Destroys every tile as covey_handle_destroy does. Accepts NULL. */
COVEY_API covey_status covey_array_destroy(covey_array *array);

/* How many tiles the array has down and across; 0 for NULL. */
COVEY_API size_t covey_array_tiles_down(const covey_array *array);
COVEY_API size_t covey_array_tiles_across(const covey_array *array);

/* A tile, owned by the array, or NULL if out of range. Every rank can name every tile. */
COVEY_API covey_handle *covey_tile(covey_array *array, size_t tile_row, size_t tile_column);

/* In covey_submit_each, stands for each tile in turn. Owned by the array; NULL for NULL. */
COVEY_API covey_handle *covey_each(covey_array *array);

/* Copies a handle into an array of tiles, which have its owner and its reduction. A tile size of 0
 * is the handle's. The handle cannot be used until the array is joined, which copies the tiles back
 * and destroys the array, or is destroyed, which leaves the handle as it was. Both calls are
 * ordered, and block only as covey_submit does. */
COVEY_API covey_status covey_handle_split(covey_handle *handle, size_t tile_rows,
                                          size_t tile_columns, covey_array **pieces);
COVEY_API covey_status covey_array_join(covey_array *pieces);

#endif
