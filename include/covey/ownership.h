/* Moving handles between ranks, and finding where their values are. */
#ifndef COVEY_OWNERSHIP_H
#define COVEY_OWNERSHIP_H

#include <covey/array.h>

/* Gives a shared handle another owner, and with that its later tasks another default home. Every
 * rank that has the handle makes the call, at the same point among its shared tasks; it blocks only
 * as covey_submit does. The value is in Covey's memory from then on. If it was in a buffer of the
 * user's, that holds the value as of this call, and may be freed, after the next wait. */
COVEY_API covey_status covey_handle_move(covey_handle *handle, int owner);

/* Collective. Moves each tile of a shared array to the owner that `layout` gives it. Only the grid,
 * or `owner` and `context`, may be set in `layout`. NULL is the default grid. */
COVEY_API covey_status covey_array_redistribute(covey_array *array, const covey_array_spec *layout);

/* A hint, ordered as a read: brings the value to its owner, and frees the other ranks' copies once
 * the tasks submitted so far are done with them. For a shared handle it is called as
 * covey_handle_move is. */
COVEY_API covey_status covey_handle_drop_copies(covey_handle *handle);

typedef struct covey_location {
    size_t size;
    /* This rank if it has the value or is about to. Otherwise the rank that ran its last writer for
     * this one, or else the owner. */
    int rank;
    covey_memory memory; /* On this rank: the host if that has the value, else a GPU that has. */
} covey_location;

#define COVEY_LOCATION() ((covey_location){.size = sizeof(covey_location)})

/* Local, from any thread; exact while no task on the handle is pending. Set `location->size`. */
COVEY_API covey_status covey_handle_locate(const covey_handle *handle, covey_location *location);

#endif
