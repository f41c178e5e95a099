/* The workers of this rank. */
#ifndef COVEY_WORKER_H
#define COVEY_WORKER_H

#include <covey/status.h>

typedef enum covey_kind { COVEY_KIND_ANY = 0, COVEY_KIND_CPU, COVEY_KIND_GPU } covey_kind;

/* Owned by the runtime and valid until close. Later releases may append fields. */
typedef struct covey_worker {
    covey_kind kind;
    covey_memory memory; /* Where its tasks find their data. */
    int cpu;             /* The first hardware thread of its core, or -1 if it has none. */
    int cuda_device;     /* The CUDA device ordinal, or -1 for a CPU worker. */
    size_t memory_bytes; /* A GPU worker's pool limit; 0 for a CPU worker. */
    const char *name;    /* "CPU", or the GPU's product name. */
    int sms;             /* Of a GPU worker's device or partition; 0 for a CPU worker. */
    /* Workers that can stand in for one another: the CPUs of one context, or one GPU worker. Groups
     * count from 0 in the order of the workers, and there are at most 32. */
    int group;
} covey_worker;

/* Local. How many workers of a kind this rank has. CPU workers are numbered first. */
COVEY_API int covey_worker_count(const covey_runtime *runtime, covey_kind kind);

/* Local. The worker with this number, or NULL. */
COVEY_API const covey_worker *covey_worker_at(const covey_runtime *runtime, int index);

#endif
