/* One rank's workers and memories, and the state that its jobs share. docs/architecture.md says
 * which thread owns what. */
#ifndef COVEY_NODE_NODE_H
#define COVEY_NODE_NODE_H

#include "base/bell.h"
#include "base/counter.h"
#include "base/map.h"
#include "base/profiler.h"
#include "base/settings.h"
#include "base/trace.h"
#include "node/failure.h"
#include "node/host_memory.h"
#include "node/load.h"
#include "node/placement.h"
#include "node/scheduler.h"
#include "node/seat.h"
#include "node/sharing/context.h"
#include "node/sharing/queue.h"
#include "node/worker.h"

enum traffic {
    TRAFFIC_NONE,
    TRAFFIC_EXPECTED, /* Only polling will notice it. */
    TRAFFIC_MOVING    /* Polling is what moves it. */
};

/* How the node's threads lend their time to whatever connects the ranks. */
struct network {
    enum traffic (*progress)(void *context); /* NULL on a single rank. */
    void *context;
    bool any_thread; /* Otherwise only the thread that opened the runtime may call it. */
    /* NULL unless tasks may move. Any thread calls it with a job whose uses are granted. If it
     * returns true it has taken the job, and will wake or finish it. */
    bool (*divert)(void *context, struct job *job);
};

struct node_config {
    int rank;
    int rank_count;
    const struct settings *settings;
    hwloc_topology_t topology;
    const struct placement *placement;
    const struct device_driver *driver;
    const struct device_identity *identities; /* By ordinal. */
    const covey_policy *policy;
    struct network network;
    struct watch watch;
    struct trace *trace;             /* Or NULL. */
    const struct profiler *profiler; /* Or NULL. */
};

struct node {
    /* Fixed once open. */
    struct node_config config;
    struct covey_scheduler scheduler;
    struct worker **workers; /* The CPUs', then the GPUs'. */
    int cpu_count;
    int gpu_count;
    covey_kernel *copy_kernel; /* These three are in chore.c. */
    covey_kernel *callback_kernel;
    covey_kernel *launch_kernel;
    bool is_observed; /* By a trace or a profiler. */
    bool may_spin;    /* No two busy threads share a core. */

    /* Read often, written seldom. */
    atomic_bool is_closing;
    atomic_int sleepers;
    _Atomic uint64_t roll;           /* See wait.c. */
    atomic_int holds;                /* With the queues that the program has suspended. */
    _Atomic uint64_t epoch;          /* From 1; rises at each default wait. */
    _Atomic(struct worker *) poller; /* The one idle worker that watches the network. */
    struct inbox resumed;            /* Popped CPU tasks whose data has reached the host. */
    _Alignas(CACHE_LINE) struct seat seat;
    atomic_bool listens;  /* Other ranks may send it work at any time, so it keeps looking. */
    struct inbox expired; /* Passports, for the cluster layer to free. */

    struct load load;

    _Alignas(CACHE_LINE) _Atomic uint64_t retired; /* Of the jobs that were `submitted`. */

    /* Under the submission lock. */
    _Alignas(CACHE_LINE) struct spinlock submission;
    struct counter submitted;
    /* An old value of `retired`, which spares submitters its line. */
    _Atomic uint64_t retired_before;
    struct list away;     /* Data in the user's memory whose value may be elsewhere. */
    struct list returned; /* Such data that has been called home, but may have copies. */
    struct map kernels;   /* By the hash of their name. */
    struct scratch scratch;
    struct pool pool;

    _Alignas(CACHE_LINE) struct spinlock commuting;
    struct host_memory host_memory;
    struct failure_log failures;

    _Alignas(CACHE_LINE) struct contexts contexts;
    _Alignas(CACHE_LINE) struct queues queues;
};

/* Starts the workers. `config`'s pointers outlive the node. After a failure, call node_close. */
covey_status node_open(struct node *node, const struct node_config *config);

/* Stops the threads, once no job is pending. What they recorded can still be read. Accepts a
 * zeroed node, as does node_close. */
void node_stop(struct node *node);

void node_close(struct node *node);

/* The worker of a GPU's memory. */
static inline struct worker *node_gpu_worker(const struct node *node, covey_memory memory)
{
    return node->workers[node->cpu_count + memory - 1];
}

static inline bool node_is_balanced(const struct node *node)
{
    return node->config.network.divert != NULL;
}

/* A job is counted as submitted before it, or the task that submitted it, is retired. */
static inline uint64_t node_pending(const struct node *node)
{
    uint64_t retired = atomic_load(&node->retired);
    return counter_read(&node->submitted) - retired;
}

/* Each queue has a window of its own. */
static inline uint64_t node_pending_outside_queues(const struct node *node)
{
    uint64_t in_queues = atomic_load(&node->queues.pending);
    uint64_t all = node_pending(node);
    return all > in_queues ? all - in_queues : 0;
}

static inline bool node_is_window_full(struct node *node)
{
    uint64_t retired = atomic_load_explicit(&node->retired_before, memory_order_relaxed);
    if (counter_read(&node->submitted) - retired < node->seat.window)
        return false;
    atomic_store_explicit(&node->retired_before, atomic_load(&node->retired), memory_order_relaxed);
    return node_pending_outside_queues(node) >= node->seat.window;
}

/* Checks a memory that the user named. */
covey_status node_check_memory(const struct node *node, covey_memory memory, const char *field);

#endif
