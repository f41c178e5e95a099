/* Queues say when tasks run: each is a stream of tasks that can be suspended, by the program or by
 * a scheduler. Every call is local, and for any thread. docs/queues.md has examples. */
#ifndef COVEY_QUEUE_H
#define COVEY_QUEUE_H

#include <covey/kernel.h>

#define COVEY_MAX_QUEUES 28

/* What suspending a queue does. Each level includes those below it. */
typedef enum covey_level {
    COVEY_LEVEL_BLOCK = 1,  /* Nothing new is launched. */
    COVEY_LEVEL_DEACTIVATE, /* What is launched and has not started is held on the GPU. */
    COVEY_LEVEL_INTERRUPT   /* Running kernels stop, if they use <covey/interrupt.h>. */
} covey_level;

/* Who suspends queues, besides the program. */
typedef enum covey_queue_scheduler {
    COVEY_SCHEDULER_APPLICATION = 0, /* Nobody. */
    COVEY_SCHEDULER_PRIORITY,        /* The highest priority runs. */
    COVEY_SCHEDULER_SHARES,          /* They take turns, each for its share of the time. */
    COVEY_SCHEDULER_DEADLINE         /* The earliest deadline runs. */
} covey_queue_scheduler;

/* A queue that is created with a priority above 0, or a deadline, gets CUDA streams of a higher
 * priority. */
typedef struct covey_queue_spec {
    size_t size;
    const char *name;  /* For messages. */
    covey_level level; /* Default: COVEY_LEVEL_BLOCK. */
    int priority;      /* Higher is more urgent. It is also added to each task's own. */
    double share;      /* Relative to other queues'. Default: 1. */
    double deadline;   /* The seconds from each task's submission to its end. Default: none. */
    /* For its tasks that name none. A scheduler compares only queues of the same context. */
    covey_context *context;
    int in_flight; /* Default: queues.in_flight. */
    int streams;   /* Default: queues.streams. */
    /* The program's own cudaStream_t, or cudaStreamLegacy, to use in place of those streams. It
     * must outlive the queue, which can have no `context`. */
    void *stream;
} covey_queue_spec;

#define COVEY_QUEUE(...) ((covey_queue_spec){.size = sizeof(covey_queue_spec), __VA_ARGS__})

/* The highest level that a queue can have on this rank; 0 for NULL. */
COVEY_API int covey_queue_max_level(const covey_runtime *runtime);

/* It lives until it is destroyed, or until close, which resumes it. */
COVEY_API covey_status covey_queue_create(covey_runtime *runtime, const covey_queue_spec *spec,
                                          covey_queue **queue);

/* Accepts NULL. Resumes it, waits for it and frees it, unless the wait is COVEY_ERROR_STATE. */
COVEY_API covey_status covey_queue_destroy(covey_queue *queue);

/* Replaces its `priority`, `share` and `deadline`. `spec` sets nothing else. */
COVEY_API covey_status covey_queue_update(covey_queue *queue, const covey_queue_spec *spec);

/* These return at once, and do not count: one resume undoes any number of suspends. Tasks may be
 * submitted to a suspended queue. A queue runs unless the program or the scheduler suspends it. */
COVEY_API covey_status covey_queue_suspend(covey_queue *queue);
COVEY_API covey_status covey_queue_resume(covey_queue *queue);

/* Waits until the tasks submitted to the queue so far have ended, as far as this rank is their
 * home. COVEY_ERROR_TASK if one has failed since the last such wait. COVEY_ERROR_STATE, after
 * node.patience with no earlier task running, if it waits for a suspended queue that no other
 * thread would resume. */
COVEY_API covey_status covey_queue_wait(covey_queue *queue);

/* For a queue with a `stream`: has the GPU's worker call `function`, which launches on that stream
 * as a kernel's `cuda` does. Launches keep their order. `args` is copied. */
COVEY_API covey_status covey_queue_launch(covey_queue *queue, covey_function *function,
                                          const void *args, size_t args_size);

/* Replaces the rank's queues.scheduler, at once. */
COVEY_API covey_status covey_queue_set_scheduler(covey_runtime *runtime,
                                                 covey_queue_scheduler scheduler);

typedef struct covey_queue_info {
    size_t size;
    bool is_suspended;
    uint64_t pending;       /* Tasks that are submitted and have not ended. */
    uint64_t in_flight;     /* Those of them that the workers have been given. */
    uint64_t suspensions;   /* Like the next two, since it was created. */
    uint64_t interruptions; /* Of running kernels. */
    uint64_t drains;        /* Suspensions in which held work had to be let go. */
    /* From its latest suspension until a task last ended or stopped in that. */
    double stop_seconds;
} covey_queue_info;

#define COVEY_QUEUE_INFO() ((covey_queue_info){.size = sizeof(covey_queue_info)})

/* Set `info->size` first. */
COVEY_API covey_status covey_queue_query(const covey_queue *queue, covey_queue_info *info);

#endif
