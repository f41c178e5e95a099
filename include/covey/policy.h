/* Node policies: which of a rank's workers runs each ready task, and in what order. The
 * built-in ones are written against this header. docs/policies.md shows how to install one. */
#ifndef COVEY_POLICY_H
#define COVEY_POLICY_H

#include <covey/worker.h>

/* The workers that one policy serves: the rank's, or a context's and then those of each child. A
 * job that a child's worker pops goes on to the child's policy. When a context changes, the
 * policies of its whole tree are emptied, closed and opened anew; jobs that are running then get no
 * `done`. */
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

/* Apart from open and close, callbacks come from many threads at once and must not block. They may
 * call only this header's functions. The table is copied; `name` and `settings` must last until
 * close. */
typedef struct covey_policy {
    size_t size;
    const char *name; /* For node.policy and contexts, in lower case. */
    covey_status (*open)(covey_scheduler *scheduler, void **state);
    void (*close)(void *state);
    /* Keeps a job, which `worker` made ready (COVEY_NO_WORKER if none did). Returns a worker, to
     * wake it or else another of its group, or COVEY_NO_WORKER for any that can run it. */
    int (*push)(void *state, covey_job *job, int worker);
    /* A job that `worker` can run (any other fails), or NULL to let it sleep until it is woken. */
    covey_job *(*pop)(void *state, int worker);
    /* Optional: a job that `worker` popped has ended. Only its `note` may still be read. */
    void (*done)(void *state, covey_job *job, int worker);
    /* Optional: gives up a job that it keeps, best the one that it would run last, or returns NULL.
     * The job goes to another rank or is pushed again. Without this, ranks ask for work in vain. */
    covey_job *(*surrender)(void *state);
    /* Optional: its own settings, each as "custom.key=default", and then NULL. One whose default is
     * a number takes only numbers. */
    const char *const *settings;
    void *user;
    /* While many tasks are pending, a submitter may run a ready CPU task of under 0.3 microseconds
     * itself, and the policy sees it only in `done`. */
    bool is_bypassable;
} covey_policy;

/* Once in a shared object, at file scope: offers a covey_policy to the setting policy.library. */
#define COVEY_EXPORT_POLICY(policy)                                                                \
    COVEY_API const covey_policy *const covey_exported_policy = &(policy)

COVEY_API int covey_scheduler_worker_count(const covey_scheduler *scheduler);
COVEY_API const covey_worker *covey_scheduler_worker(const covey_scheduler *scheduler, int worker);

/* Pushes again a job that the policy held back, and wakes a worker for it. */
COVEY_API void covey_scheduler_push(covey_scheduler *scheduler, covey_job *job);

/* Wakes a worker, or else another of its group, for a job that has been moved to it. */
COVEY_API void covey_scheduler_wake(covey_scheduler *scheduler, int worker);

/* For `open` to return: COVEY_ERROR_SETTING, with a reason that covey_open gives on every rank. */
COVEY_API covey_status covey_scheduler_refuse(covey_scheduler *scheduler, const char *reason);

/* The policy's `user`. */
COVEY_API void *covey_scheduler_user(const covey_scheduler *scheduler);

/* Any setting, by its "section.key", as text that lives until close; NULL if there is none. */
COVEY_API const char *covey_scheduler_setting(const covey_scheduler *scheduler, const char *name);

/* The same as a number: seconds for a time, bytes for a size, 0 or 1 for a boolean. NaN for `auto`
 * and for anything else that is no number. */
COVEY_API double covey_scheduler_number(const covey_scheduler *scheduler, const char *name);

COVEY_API const char *covey_job_kernel_name(const covey_job *job);

COVEY_API bool covey_job_can_run(const covey_job *job, int worker);

/* The predicted seconds of the job's kernel on a worker; negative if there is nothing to go on. */
COVEY_API double covey_job_seconds(const covey_job *job, int worker);

/* The predicted seconds to copy what the job reads and the worker's memory lacks. A value's cost is
 * shared among the ready jobs that read it. */
COVEY_API double covey_job_transfer_seconds(const covey_job *job, int worker);

/* The worker that last wrote the job's first written handle, or COVEY_NO_WORKER. */
COVEY_API int covey_job_last_writer(const covey_job *job);

#endif
