/* Opening a runtime on a communicator, waiting for its tasks, and closing it. */
#ifndef COVEY_RUNTIME_H
#define COVEY_RUNTIME_H

#include <covey/status.h>
#include <covey/version.h>
#include <mpi.h>

typedef struct covey_options {
    size_t size;
    const char *config;          /* A YAML file that rank 0 reads. Default: $COVEY_CONFIG. */
    const char *const *settings; /* "section.key=value" strings, which outrank all other sources. */
    size_t setting_count;
    /* The program's own, from <covey/balancer.h>, for cluster.balancer to name. */
    const struct covey_balancer *const *balancers;
    size_t balancer_count;
    /* Likewise from <covey/policy.h>, for node.policy. */
    const struct covey_policy *const *policies;
    size_t policy_count;
} covey_options;

#define COVEY_OPTIONS(...) ((covey_options){.size = sizeof(covey_options), __VA_ARGS__})
/* COVEY_OPTIONS(COVEY_SETTINGS("cpu.workers=4", "node.policy=dmda")) */
#define COVEY_SETTINGS(...)                                                                        \
    .settings = (const char *const[]){__VA_ARGS__},                                                \
    .setting_count = sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *)

typedef enum covey_wait_mode {
    /* Also brings handles in the user's memory home and forgets their other copies, so that the
     * user may read and write those buffers. */
    COVEY_WAIT_DEFAULT = 0,
    /* Leaves every value where it is. */
    COVEY_WAIT_COMPLETION = 1
} covey_wait_mode;

/* Collective. MPI must be initialised, at any thread level; MPI_THREAD_MULTIPLE overlaps best.
 * `options` may be NULL. A failure on one rank fails the call on all, with the same message. */
COVEY_API covey_status covey_open(MPI_Comm comm, const covey_options *options,
                                  covey_runtime **runtime);

/* Collective. Releases this rank's holds, waits as covey_wait does and returns its status, then
 * frees the runtime with all its kernels, handles, arrays and allocations. Accepts NULL.
 * MPI_Finalize closes a runtime that is still open, with a warning. */
COVEY_API covey_status covey_close(covey_runtime *runtime);

/* Collective. Runs tasks until those of every rank have finished. Returns the first failure since
 * the last wait, the same on every rank; the runtime stays usable. It refuses to start while the
 * calling thread has a hold. */
COVEY_API covey_status covey_wait(covey_runtime *runtime, covey_wait_mode mode);

/* Local, never blocks. Moves messages once. Needed only below MPI_THREAD_MULTIPLE, where nothing
 * crosses ranks unless the opening thread is inside Covey. */
COVEY_API covey_status covey_progress(covey_runtime *runtime);

/* Local, from any thread. Prints what this rank's pending tasks wait for, on standard error. */
COVEY_API covey_status covey_dump(covey_runtime *runtime);

/* This rank's number in the runtime's communicator, and that communicator's size. For NULL,
 * COVEY_NO_RANK and 0. */
COVEY_API int covey_rank(const covey_runtime *runtime);
COVEY_API int covey_rank_count(const covey_runtime *runtime);

/* Local. This rank's value of the setting "section.key", as text that lives until close. */
COVEY_API covey_status covey_setting(const covey_runtime *runtime, const char *name,
                                     const char **value);

#endif
