/* Node policies: which of a rank's workers runs each ready task, and in what order. The
 * built-in ones are written against this header; a program cannot install its own. */
#ifndef COVEY_POLICY_H
#define COVEY_POLICY_H

#include <covey/worker.h>

/* The workers that one policy serves. */
typedef struct covey_scheduler covey_scheduler;

/* A task whose dependencies are met. Owned by the runtime; later releases may append fields. */
typedef struct covey_job {
    struct covey_job *links[2]; /* The policy's, from push until pop. */
    double note;                /* The policy's, from push until done. */
    uint64_t order;             /* Rises with submission. */
    int priority;
    /* The policy's to set before pop returns: 0 for the kernel's implementation that the models
     * find fastest on the worker, or n for its nth of that kind. */
    int implementation;
} covey_job;

#define COVEY_NO_WORKER (-1)

/* Apart from open and close, callbacks come from many threads at once and must not block. */
typedef struct covey_policy {
    size_t size;
    const char *name;
    covey_status (*open)(covey_scheduler *scheduler, void **state);
    void (*close)(void *state);
    /* Keeps a job, which `worker` made ready (COVEY_NO_WORKER if none did). Returns a worker, to
     * wake it or else another with the same memory, or COVEY_NO_WORKER for any that can run it. */
    int (*push)(void *state, covey_job *job, int worker);
    /* A job that `worker` can run, or NULL to let it sleep. */
    covey_job *(*pop)(void *state, int worker);
    /* Optional: a job that `worker` popped has ended. Only its `note` may still be read. */
    void (*done)(void *state, covey_job *job, int worker);
    /* Optional: gives up a job that it keeps, best the one that it would run last, or returns NULL.
     * The job goes to another rank or is pushed again. Without this, ranks ask for work in vain. */
    covey_job *(*surrender)(void *state);
} covey_policy;

COVEY_API int covey_scheduler_worker_count(const covey_scheduler *scheduler);
COVEY_API const covey_worker *covey_scheduler_worker(const covey_scheduler *scheduler, int worker);

/* Pushes again a job that the policy held back, and wakes a worker for it. */
COVEY_API void covey_scheduler_push(covey_scheduler *scheduler, covey_job *job);

/* Seconds on a monotonic clock. */
COVEY_API double covey_scheduler_now(const covey_scheduler *scheduler);

COVEY_API bool covey_job_can_run(const covey_job *job, int worker);

/* The predicted seconds of the job's kernel on a worker; negative if there is nothing to go on. */
COVEY_API double covey_job_seconds(const covey_job *job, int worker);

/* The predicted seconds to copy what the job reads and the worker's memory lacks. A value's cost is
 * shared among the ready jobs that read it. */
COVEY_API double covey_job_transfer_seconds(const covey_job *job, int worker);

/* The worker that last wrote the job's first written handle, or COVEY_NO_WORKER. */
COVEY_API int covey_job_last_writer(const covey_job *job);

#endif
