/* The opaque objects, and the conventions that every other header follows.
 *
 * Option structs begin with their size, and a zero field means the default. The COVEY_NAME(...)
 * macros fill in the size for C; from C++ set `size = sizeof` yourself. Covey copies what it needs
 * from an option struct, strings included, before the call returns.
 *
 * A "local" call involves only its rank. Any thread may make it, and a kernel too unless it waits.
 * A "collective" one is made by every rank, in the same order, from the thread that opened the
 * runtime. An "ordered" one is local on a private handle; on a shared one, that thread of each rank
 * that has the handle makes it, at the same point among its shared tasks.
 *
 * Outputs are written only on success. A `user` pointer is handed back as it was given. Names that
 * begin with covey_internal serve these headers alone. */
#ifndef COVEY_TYPES_H
#define COVEY_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define COVEY_API extern "C" __attribute__((visibility("default")))
#else
#define COVEY_API __attribute__((visibility("default")))
#endif

typedef struct covey_runtime covey_runtime;
typedef struct covey_kernel covey_kernel;
typedef struct covey_handle covey_handle;
typedef struct covey_array covey_array;
typedef struct covey_hold covey_hold;
typedef struct covey_event covey_event;
typedef struct covey_context covey_context;
typedef struct covey_queue covey_queue;

/* One of a rank's memories: the host's, or that of its GPU number `index`, from 0. */
typedef int covey_memory;
#define COVEY_HOST 0
#define COVEY_GPU(index) ((index) + 1)

/* Names a rank in a `home` field, where zero is the default and a plain number is refused. */
#define COVEY_RANK(rank) ((rank) + 0x40000000)

/* Where a plain rank is wanted and there is none. */
#define COVEY_NO_RANK (-1)

/* How a task or an acquire uses a handle. WRITE must set every byte: the old value is not given. */
typedef enum covey_mode {
    COVEY_MODE_READ = 1,
    COVEY_MODE_WRITE = 2,
    COVEY_MODE_UPDATE = 3,
    /* The rest are for tasks only. Updates that run one at a time, in any order. */
    COVEY_MODE_COMMUTE = 7,
    /* Updates of partial values, which run at once and which the handle's `combine` adds to it. */
    COVEY_MODE_REDUCE = 8,
    /* A buffer of the handle's shape for this task alone. The handle itself is not used. */
    COVEY_MODE_SCRATCH = 16
} covey_mode;

/* A handle's value in one memory, column by column: element (i, j) is at index i + j * stride.
 * The stride may differ from one memory to the next. */
typedef struct covey_data {
    void *ptr;
    size_t rows;
    size_t columns;
    size_t stride;
    size_t element_size;
    /* NULL unless the handle `is_counted`. Then, in the same memory as `ptr`, how many of the first
     * rows are in use. A writer sets it; more than `rows` counts as `rows`. */
    uint64_t *used;
    size_t reserved[2]; /* Kernels index arrays of this struct, so its size can never change. */
} covey_data;

#endif
