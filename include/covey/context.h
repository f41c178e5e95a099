/* Contexts say where tasks run: on some of a rank's workers, or on a part of a GPU, under a policy
 * of their own. They share handles and dependencies, and may share workers. Every call is local,
 * and for any thread. docs/contexts.md has examples. */
#ifndef COVEY_CONTEXT_H
#define COVEY_CONTEXT_H

#include <covey/status.h>

#define COVEY_MAX_CONTEXTS 64
#define COVEY_MAX_NESTING 4 /* A context and its ancestors. */

typedef struct covey_context_spec {
    size_t size;
    const char *name;      /* Required, and unique on the rank. */
    covey_context *parent; /* Whose policy may then give tasks to this one's. */
    const char *policy;    /* As node.policy names them. Default: the rank's. */
    const int *cpus;       /* CPU workers, numbered from 0. */
    size_t cpu_count;
    const int *gpus; /* The rank's GPUs, numbered from 0. */
    size_t gpu_count;
    /* If set, it has so many streams of its own on each GPU. Otherwise it shares the rank's, or has
     * cuda.streams in a partition. */
    int streams;
    /* If set, its tasks are confined to a partition of so many SMs on each GPU, which overlaps no
     * other partition. A count that the GPU cannot give is rounded up, with a warning. */
    int sms;
} covey_context_spec;

/* COVEY_CONTEXT(.name = "solver", COVEY_CPUS(0, 1), COVEY_GPUS(0), .sms = 16) */
#define COVEY_CONTEXT(...) ((covey_context_spec){.size = sizeof(covey_context_spec), __VA_ARGS__})
#define COVEY_CPUS(...)                                                                            \
    .cpus = (const int[]){__VA_ARGS__},                                                            \
    .cpu_count = sizeof((const int[]){__VA_ARGS__}) / sizeof(int)
#define COVEY_GPUS(...)                                                                            \
    .gpus = (const int[]){__VA_ARGS__},                                                            \
    .gpu_count = sizeof((const int[]){__VA_ARGS__}) / sizeof(int)

/* It lives until it is destroyed, or until close. */
COVEY_API covey_status covey_context_create(covey_runtime *runtime, const covey_context_spec *spec,
                                            covey_context **context);

/* Replaces its `cpus`, `gpus`, `streams` and `sms`; `spec` sets nothing else. Tasks that have
 * started finish where they are. Those that it can no longer run go to the rank's workers. A
 * failure changes nothing. */
COVEY_API covey_status covey_context_update(covey_context *context, const covey_context_spec *spec);

/* Accepts NULL. Its pending tasks go to the rank's workers. It must have no child and no queue. */
COVEY_API covey_status covey_context_destroy(covey_context *context);

/* The context with this name, such as one from the config file, or NULL. */
COVEY_API covey_context *covey_context_find(covey_runtime *runtime, const char *name);

/* For the tasks of all threads that name none, as far as it can run them. NULL is all the rank's
 * workers. The setting node.context is the first default. */
COVEY_API covey_status covey_context_set_default(covey_runtime *runtime, covey_context *context);

/* With those of its descendants. */
typedef struct covey_context_info {
    size_t size;
    int cpus;
    int gpus;       /* Each partition or set of streams counts as one. */
    int sms;        /* Of the partitions together, as they were rounded. */
    uint64_t tasks; /* That its workers have taken since it was created. */
} covey_context_info;

#define COVEY_CONTEXT_INFO() ((covey_context_info){.size = sizeof(covey_context_info)})

/* Set `info->size` first. */
COVEY_API covey_status covey_context_query(const covey_context *context, covey_context_info *info);

#endif
