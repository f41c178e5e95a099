/* An array, for the calls that make one or walk through one. */
#ifndef COVEY_SRC_ARRAY_H
#define COVEY_SRC_ARRAY_H

#include "tiling.h"

struct covey_array {
    covey_handle each; /* A placeholder of no rank. */
    covey_runtime *runtime;
    covey_handle *whole; /* The handle whose pieces it is, or NULL. */
    struct list link;
    size_t down;
    size_t across;
    size_t tile_rows;
    size_t tile_columns;
    size_t open_tiles;
    bool is_private;
    covey_handle tiles[]; /* Column by column. */
};

/* These two take the submission lock. The first opens no tile, and on failure sets the error
 * message. The second returns false if memory ran out. */
covey_array *array_allocate(covey_runtime *runtime, const struct tiling *tiling);
bool array_destroy(covey_array *array);

/* As handle_check. */
covey_status array_check(const covey_array *array, const char *call);
/* For a `call` that takes its turn among the tasks of every tile. */
covey_status array_check_call(const covey_array *array, const char *call);

static inline covey_position array_position(const covey_array *array, size_t tile)
{
    size_t row = tile % array->down;
    size_t column = tile / array->down;
    return (covey_position){row, column, row * array->tile_rows, column * array->tile_columns};
}

#endif
