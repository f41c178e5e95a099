/* Moving handles between ranks, and finding their shapes and where their values are. */
#ifndef COVEY_OWNERSHIP_H
#define COVEY_OWNERSHIP_H

#include <covey/array.h>

/* Gives a shared handle another owner, and with that its later tasks another default home. It is
 * ordered, and blocks only as covey_submit does. The value is in Covey's memory from then on. If it
 * was in a buffer of the user's, that holds the value as of this call, and may be freed, after the
 * next wait. */
COVEY_API covey_status covey_handle_move(covey_handle *handle, int owner);

/* Collective. Moves each tile of a shared array to the owner that `layout` gives it. Only the grid,
 * or `owner` and `user`, may be set in `layout`. NULL is the default grid. */
COVEY_API covey_status covey_array_redistribute(covey_array *array, const covey_array_spec *layout);

/* A hint, ordered as a read: brings the value to its owner, and frees the other ranks' copies once
 * the tasks submitted so far are done with them. */
COVEY_API covey_status covey_handle_drop_copies(covey_handle *handle);

typedef struct covey_handle_info {
    size_t size;
    size_t rows; /* As of the calls made so far. */
    size_t columns;
    size_t element_size;
    /* This rank if it has the value or is about to. Otherwise the rank that ran its last writer for
     * this one, or else the owner. */
    int rank;
    covey_memory memory; /* On this rank: the host if that has the value, else a GPU that has. */
} covey_handle_info;

#define COVEY_HANDLE_INFO() ((covey_handle_info){.size = sizeof(covey_handle_info)})

/* Local. The place is exact while no task on the handle is pending. Set `info->size` first. */
COVEY_API covey_status covey_handle_query(const covey_handle *handle, covey_handle_info *info);

#endif
