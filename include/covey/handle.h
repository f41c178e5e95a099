/* Handles: blocks of bytes whose uses order tasks, and which Covey moves where they are needed. */
#ifndef COVEY_HANDLE_H
#define COVEY_HANDLE_H

#include <covey/status.h>

typedef struct covey_handle_spec {
    size_t size;
    const char *name;    /* For messages. */
    size_t rows;         /* May be 0: an empty handle only orders tasks. */
    size_t columns;      /* Default 1, so an empty handle needs `rows` of 0. */
    size_t element_size; /* In bytes. Required, unless `rows` is 0. */

    /* The user's buffer, on the owner. Without one the value is in Covey's memory and starts as
     * zeros. From a task's submission the buffer is Covey's, until a default wait or an acquire. */
    void *ptr;
    size_t stride;       /* In elements, from one column of `ptr` to the next. Default `rows`. */
    covey_memory memory; /* Where `ptr` is. */

    /* A shared handle is created with the same key, owner and shape on each rank that uses it. By
     * default a handle is private. */
    bool is_shared;
    uint64_t key;
    int owner;

    /* For COVEY_REDUCE. `combine` updates its first handle with its second, and is associative and
     * commutative. `identity` writes the value that changes nothing; without it that is zeros. */
    covey_kernel *combine;
    covey_kernel *identity;

    /* Only the rows that kernels say are `used` are kept and moved, at first none. For one column
     * in Covey's memory. */
    bool is_counted;
} covey_handle_spec;

#define COVEY_HANDLE(...) ((covey_handle_spec){.size = sizeof(covey_handle_spec), __VA_ARGS__})

/* Ordered. Runs tasks first while destroyed handles keep more than node.window_memory. */
COVEY_API covey_status covey_handle_create(covey_runtime *runtime, const covey_handle_spec *spec,
                                           covey_handle **handle);

/* Ordered, never blocks, accepts NULL. Tasks already submitted still run. A user's buffer holds the
 * last value, and may be freed, after the next wait of either mode. */
COVEY_API covey_status covey_handle_destroy(covey_handle *handle);

/* These give the handle the `rows`, `columns` and, if there is one, the buffer in `spec`, which
 * sets nothing else. They are ordered, and treat the old buffer as covey_handle_destroy does. They
 * block only as covey_submit does.
 *
 * After a resize each element that both shapes have keeps its value, and the others are zeros.
 * After a rebind the value is what the new buffer holds, or zeros without one.
 * The new buffer may begin where the old one does; otherwise they must not overlap. */
COVEY_API covey_status covey_handle_resize(covey_handle *handle, const covey_handle_spec *spec);
COVEY_API covey_status covey_handle_rebind(covey_handle *handle, const covey_handle_spec *spec);

/* The rank that owns the handle; COVEY_NO_RANK for NULL. */
COVEY_API int covey_handle_owner(const covey_handle *handle);

/* In a shared task, what the other ranks pass where `rank` passes one of its private handles.
 * NULL if there is no such rank. Owned by the runtime. */
COVEY_API covey_handle *covey_placeholder(covey_runtime *runtime, int rank);

#endif
