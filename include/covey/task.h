/* Submitting tasks. Results are those of running the tasks one by one in submission order. */
#ifndef COVEY_TASK_H
#define COVEY_TASK_H

#include <covey/worker.h>

typedef struct covey_use {
    covey_handle *handle;
    covey_mode mode;
} covey_use;

typedef struct covey_task {
    size_t size;
    covey_kernel *kernel;
    const covey_use *uses; /* Any number. A handle may appear more than once. */
    size_t use_count;
    const void *args; /* Copied at submission. */
    size_t args_size;
    int priority; /* Among ready tasks, higher runs first; then the older. */
    /* COVEY_RANK(r) names the rank that runs it or, if it is movable, hands it on. Default: the
     * owner of the first handle written, else of the first handle, else this rank. */
    int home;
    covey_kind kind;     /* Restricts the task to CPU or GPU workers. */
    covey_memory device; /* COVEY_GPU(i) restricts it to that GPU of its home, movable or not. */
} covey_task;

/* COVEY_TASK(kernel, COVEY_USES(COVEY_READ(a), COVEY_UPDATE(b)), COVEY_ARGS(x), .priority = 1) */
#define COVEY_TASK(...) ((covey_task){.size = sizeof(covey_task), .kernel = __VA_ARGS__})
#define COVEY_USES(...)                                                                            \
    .uses = (const covey_use[]){__VA_ARGS__},                                                      \
    .use_count = sizeof((const covey_use[]){__VA_ARGS__}) / sizeof(covey_use)
#define COVEY_ARGS(variable) .args = &(variable), .args_size = sizeof(variable)
#define COVEY_READ(handle) ((covey_use){(handle), COVEY_MODE_READ})
#define COVEY_WRITE(handle) ((covey_use){(handle), COVEY_MODE_WRITE})
#define COVEY_UPDATE(handle) ((covey_use){(handle), COVEY_MODE_UPDATE})

/* A task on private handles alone is local, and any thread or kernel may submit it.
 *
 * A task with a shared handle is submitted by the opening thread of every rank, in the same order.
 * A rank may leave it out if it is not its home, owns none of its handles, and never uses a handle
 * that it writes. Its private handles are its home's: other ranks pass covey_placeholder.
 *
 * When node.window tasks are pending the caller runs tasks until there is room, so a shared submit
 * may wait for other ranks, as MPI_Send may. A kernel that submits never waits.
 * A kernel's failure is reported by the next wait. */
COVEY_API covey_status covey_submit(covey_runtime *runtime, const covey_task *task);

#endif
