/* A runtime: one node, its part of the cluster, and the objects that the program has made. */
#ifndef COVEY_SRC_RUNTIME_H
#define COVEY_SRC_RUNTIME_H

#include "cluster/handle.h"
#include "cluster/wave.h"
#include "configure_trial.h"
#include "tracer.h"

#include <covey/covey.h>
#include <stdio.h>

enum runtime_state { RUNTIME_OPEN, RUNTIME_CLOSED, RUNTIME_FINALIZED };

struct covey_runtime {
    struct node node;
    struct cluster cluster;
    MPI_Comm comm;
    pthread_t opener;
    double opened_at;
    _Atomic(enum runtime_state) state;
    int finalize_key; /* Of the attribute by which MPI_Finalize closes it. */
    int dump_signal;  /* Or 0. */
    unsigned signals_seen;

    struct settings settings;
    struct tracer tracer;
    struct trial trial;
    hwloc_topology_t topology;
    struct placement placement;
    struct device_identity identities[MAX_DEVICES];
    covey_policy *policies; /* The program's, a library's, and the built-in ones. */
    size_t policy_count;
    char transport_refusal[MESSAGE_CAPACITY]; /* Why the rank is not on the device transport. */
    covey_handle *placeholders;               /* By rank. */
    uint64_t arrays_created;                  /* Shared ones. */
    bool has_waited;

    /* Under the submission lock. */
    uint64_t handles_created; /* Private ones. */
    struct list handles;
    struct list arrays;
    struct list holds;
    struct list events;
    struct map keys;        /* Shared handles. */
    struct map allocations; /* By address. */
};

/* Internal ids of different origins never meet. */
enum id_space { ID_PRIVATE, ID_KEY, ID_ARRAY, ID_PIECE, ID_EVENT };

static inline covey_runtime *runtime_of(const covey_handle *handle)
{
    return CONTAINER(handle->cluster, covey_runtime, cluster);
}

/* A kernel does not count, even if it runs on the opening thread. */
static inline bool runtime_is_opener(const covey_runtime *runtime)
{
    return !this_worker && pthread_equal(pthread_self(), runtime->opener);
}

/* `what` is a call, or something that is done, for the message. */
static inline covey_status runtime_check_opener(const covey_runtime *runtime, const char *what)
{
    if (runtime_is_opener(runtime))
        return COVEY_OK;
    return FAIL(COVEY_ERROR_STATE, "%s must come from the thread that opened the runtime, %s", what,
                this_worker ? "not from a kernel" : "not from another");
}

#define FAIL_NULL(what) ((covey_status)FAIL(COVEY_ERROR_ARGUMENT, "%s: %s is NULL", __func__, what))

/* The first checks of every call: that its object exists, and that its runtime is open. */
covey_status handle_check(const covey_handle *handle, const char *call);

static inline bool runtime_is_open(const covey_runtime *runtime)
{
    return runtime && atomic_load_explicit(&runtime->state, memory_order_relaxed) == RUNTIME_OPEN;
}

static inline covey_status runtime_check(const covey_runtime *runtime, const char *call)
{
    if (runtime_is_open(runtime))
        return COVEY_OK;
    if (!runtime)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: runtime is NULL", call);
    if (atomic_load(&runtime->state) == RUNTIME_FINALIZED)
        return FAIL(COVEY_ERROR_STATE, "%s must come before MPI_Finalize", call);
    return FAIL(COVEY_ERROR_ARGUMENT, "%s: the runtime has been closed", call);
}

/* The same, and that the argument `what` is not NULL. */
static inline covey_status runtime_check_with(const covey_runtime *runtime, const void *pointer,
                                              const char *what, const char *call)
{
    covey_status status = runtime_check(runtime, call);
    if (!status && !pointer)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: %s is NULL", call, what);
    return status;
}

#define FAIL_DESTROYED(call, what)                                                                 \
    ((covey_status)FAIL(COVEY_ERROR_ARGUMENT, "%s: the %s has been destroyed", call, what))

/* Far more than memory holds, and small enough that sizes computed from it cannot overflow. */
#define LARGEST_TASK_PART ((size_t)1 << 40)

/* A kind of device. */
struct backend {
    const struct device_driver *driver;
    const struct device_transport *transport;
};

/* open.c: covey_open, on any kind of device. */
covey_status runtime_open(MPI_Comm comm, const covey_options *options, struct backend backend,
                          covey_runtime **result);

/* Collective. Gives every rank the failure of the lowest rank that has one. */
covey_status runtime_agree(MPI_Comm comm, covey_status status);

/* close.c. The first has MPI_Finalize close the runtime, unless the program does. The second frees
 * whatever part of it is open. */
void runtime_watch_finalize(covey_runtime *runtime);
void runtime_free(covey_runtime *runtime);

/* wait.c: runs tasks until those of every rank have finished, and returns the ranks' ballot. */
struct ballot runtime_finish_tasks(covey_runtime *runtime, const char *call, covey_wait_mode mode);

/* configure.c: the collective steps of opening. Each returns the same on every rank. */
covey_status configure_settings(covey_runtime *runtime, const covey_options *given,
                                covey_options *options);
covey_status configure_placement(covey_runtime *runtime, const struct device_driver *driver);

/* configure_contexts.c: once the node is open. */
covey_status configure_contexts(covey_runtime *runtime);

/* choose_policy.c. The second is for a context, after the first. */
covey_status choose_policy(covey_runtime *runtime, const covey_options *options,
                           const covey_policy **policy);
covey_status policy_named(const covey_runtime *runtime, const char *name,
                          const covey_policy **policy);

/* connect.c: collective too. The first comes before the node opens, and the second after. */
covey_status connect_balancer(covey_runtime *runtime, const covey_options *options);
covey_status connect_transport(covey_runtime *runtime, const struct device_transport *transport);

/* connect.c: what cluster.balancer may name, ending with NULL, and what cluster.transport may. */
extern const struct covey_balancer *const built_in_balancers[];
#define TRANSPORT_NAMES "auto, nccl, host"

/* handles.c */
covey_status handle_check_config(const covey_runtime *runtime, const struct handle_config *config);
/* For a `call` that takes its turn among the handle's tasks. */
covey_status handle_check_call(const covey_handle *handle, const char *call);
covey_status handle_check_whole(const covey_handle *handle);
/* Takes the submission lock, once the window has room. False, with the lock taken all the same, if
 * memory ran out; otherwise the handle has no partial values and data_footprint is reserved. */
bool handle_begin_change(covey_handle *handle);
void handle_end_change(covey_runtime *runtime);

/* At close, for what the program has left. */
void holds_release_all(covey_runtime *runtime);
void events_destroy_all(covey_runtime *runtime);
void arrays_destroy_all(covey_runtime *runtime);
void handles_destroy_all(covey_runtime *runtime);
void allocations_free_all(covey_runtime *runtime);

/* hold_survey.c: fails if the calling thread has a hold, which `call` would wait for. */
covey_status holds_check_none(covey_runtime *runtime, const char *call);

/* Whether another thread has a handle. `own` names one that the calling thread has, or is empty. */
bool holds_survey(covey_runtime *runtime, struct label_text *own);
/* These two are under the submission lock. The second is in handles.c. */
void holds_print(covey_runtime *runtime, FILE *out);
void handles_visit(covey_runtime *runtime, void (*visit)(void *context, const covey_handle *handle),
                   void *context);

/* watch.c: the `look` of struct watch. */
void watch_look(void *context, struct wait *wait);

#endif
