/* Reaching a handle's value from the program, in submission order. */
#ifndef COVEY_ACQUIRE_H
#define COVEY_ACQUIRE_H

#include <covey/status.h>

typedef struct covey_access {
    size_t size;
    covey_mode mode;     /* Default: read. */
    covey_memory memory; /* Where the value is wanted. */
    int home;            /* COVEY_RANK(r): the rank that gets the value of a shared handle. */
} covey_access;

#define COVEY_ACCESS(...) ((covey_access){.size = sizeof(covey_access), __VA_ARGS__})

/* Runs tasks until those submitted earlier are done with the handle, then holds its value for the
 * program; later tasks that conflict wait for covey_release. `access` may be NULL.
 *
 * A read that names no home is local: the rank must own the handle or have a current copy (a
 * default wait forgets copies of the user's memory, and those that a home wrote). Any
 * other acquire of a shared handle is submitted as a task on it is. Its home (by default the owner)
 * gets the value; other ranks get, at once, a hold without data. Fails if the value's maker did. */
COVEY_API covey_status covey_acquire(covey_handle *handle, const covey_access *access,
                                     covey_hold **hold);

/* The same without waiting: follow it with covey_hold_test or covey_hold_wait. */
COVEY_API covey_status covey_acquire_start(covey_handle *handle, const covey_access *access,
                                           covey_hold **hold);

/* Local. Whether the hold is ready, and waiting until it is. A hold that has failed counts as
 * ready; still release it. The next wait reports the failure too. */
COVEY_API covey_status covey_hold_test(covey_hold *hold, bool *ready);
COVEY_API covey_status covey_hold_wait(covey_hold *hold);

/* The held value; NULL before it is ready, and on ranks other than the acquire's home. */
COVEY_API const covey_data *covey_hold_data(const covey_hold *hold);

/* Local, from any thread, never blocks, accepts NULL. Work that the program launched on held GPU
 * memory must have finished. A hold that is not ready yet is given up; if its mode is WRITE, the
 * value is then undefined. */
COVEY_API covey_status covey_release(covey_hold *hold);

/* Starts bringing the value to a memory, as a reading acquire would, without holding it. With a
 * shared handle it is submitted as a task is, and gives `access->home` a current copy. */
COVEY_API covey_status covey_prefetch(covey_handle *handle, const covey_access *access);

#endif
