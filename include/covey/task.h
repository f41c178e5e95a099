/* Submitting tasks. Results are those of running the tasks one by one in submission order. */
#ifndef COVEY_TASK_H
#define COVEY_TASK_H

#include <covey/worker.h>

typedef struct covey_use {
    covey_handle *handle;
    covey_mode mode;
} covey_use;

/* Runs as a CPU task on the task's home, so it may do what a kernel may. `status` is
 * COVEY_ERROR_TASK if the task failed or was skipped; the next wait gives the cause. */
typedef void covey_callback(void *user, covey_status status);

typedef struct covey_task {
    size_t size;
    covey_kernel *kernel;
    const covey_use *uses; /* Any number. A handle may appear more than once. */
    size_t use_count;
    const void *args; /* Copied at submission, byte for byte: not what pointers in it lead to. */
    size_t args_size;
    int priority; /* Among ready tasks, higher runs first; then the older. */
    /* COVEY_RANK(r) names the rank that runs it or, if it is movable, hands it on. Default: the
     * owner of the first handle written, else of the first read, else of the first reduced into,
     * else this rank. */
    int home;
    covey_kind kind;  /* Restricts the task to CPU or GPU workers. */
    covey_memory gpu; /* COVEY_GPU(i) restricts it to that GPU of its home, movable or not. */

    /* It also waits for these, and is skipped if one has failed. NULL entries are ignored. */
    covey_event *const *after;
    size_t after_count;
    covey_event **event;      /* If set, receives an event that stands for the task's end. */
    covey_callback *callback; /* If set, is called once the task has ended, wherever it ran. */
    void *callback_user;

    /* Each rank passes its own. A task with a context, or whose queue has one, stays home. */
    covey_context *context; /* Where it runs. Default: its queue's, else the rank's default. */
    covey_queue *queue;     /* When it runs. Default: none, and it is never suspended. */
} covey_task;

/* COVEY_TASK(kernel, COVEY_USES(COVEY_READ(a), COVEY_UPDATE(b)), COVEY_ARGS(x), .priority = 1) */
#define COVEY_TASK(...) ((covey_task){.size = sizeof(covey_task), .kernel = __VA_ARGS__})
#define COVEY_USES(...)                                                                            \
    .uses = (const covey_use[]){__VA_ARGS__},                                                      \
    .use_count = sizeof((const covey_use[]){__VA_ARGS__}) / sizeof(covey_use)
#define COVEY_AFTER(...)                                                                           \
    .after = (covey_event *const[]){__VA_ARGS__},                                                  \
    .after_count = sizeof((covey_event *const[]){__VA_ARGS__}) / sizeof(covey_event *)
#define COVEY_ARGS(variable) .args = &(variable), .args_size = sizeof(variable)
#define COVEY_READ(handle) ((covey_use){(handle), COVEY_MODE_READ})
#define COVEY_WRITE(handle) ((covey_use){(handle), COVEY_MODE_WRITE})
#define COVEY_UPDATE(handle) ((covey_use){(handle), COVEY_MODE_UPDATE})
#define COVEY_COMMUTE(handle) ((covey_use){(handle), COVEY_MODE_COMMUTE})
#define COVEY_REDUCE(handle) ((covey_use){(handle), COVEY_MODE_REDUCE})
#define COVEY_SCRATCH(handle) ((covey_use){(handle), COVEY_MODE_SCRATCH})

/* A task on private handles alone is local, and any thread or kernel may submit it.
 *
 * A task with a shared handle is submitted by the opening thread of every rank, in the same order.
 * A rank may leave it out if it is not its home, owns none of its handles, never uses a handle
 * that it writes, and never reduces into one that it uses. Its private handles are its home's:
 * other ranks pass covey_placeholder. The event of a shared task counts as a shared handle that it
 * writes and that its home owns; that of a private task as a private handle, for which other ranks
 * pass NULL.
 *
 * When node.window tasks of its queue, or of none, are pending the caller runs tasks until there is
 * room, so a shared submit may wait for other ranks, as MPI_Send may. A kernel that submits never
 * waits. Under the policy `steal`, a caller that is far ahead of the workers may run a tiny task
 * itself. A kernel's failure is reported by the next wait; a refused task only by this call. */
COVEY_API covey_status covey_submit(covey_runtime *runtime, const covey_task *task);

/* Where a tile lies in its array: among the tiles, and its first element among the elements. */
typedef struct covey_position {
    size_t tile_row;
    size_t tile_column;
    size_t row;
    size_t column;
} covey_position;

/* Submits the task once for each tile, column by column. Its uses name arrays by covey_each, which
 * must all have as many tiles down and across. `position` may be NULL, or a part of the task's
 * `args`: it is set for each tile, by the first array. The task cannot have an `event`. */
COVEY_API covey_status covey_submit_each(covey_runtime *runtime, const covey_task *task,
                                         covey_position *position);

/* Local, on the task's home. Runs tasks until that task has ended, and fails if it did. */
COVEY_API covey_status covey_event_wait(covey_event *event);

/* Local, never blocks, accepts NULL. Tasks already submitted still wait for the event. */
COVEY_API covey_status covey_event_destroy(covey_event *event);

#endif
