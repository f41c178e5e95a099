/* Counters of what this rank has done since open. */
#ifndef COVEY_STATS_H
#define COVEY_STATS_H

#include <covey/status.h>

typedef struct covey_stats {
    size_t size;
    uint64_t tasks; /* Run on this rank: tasks_cpu + tasks_gpu. */
    uint64_t tasks_cpu;
    uint64_t tasks_gpu;
    uint64_t tasks_migrated; /* Run here for another home. */
    uint64_t bytes_mpi;      /* Of values that this rank sent. */
    uint64_t bytes_nccl;
    uint64_t bytes_to_device;
    uint64_t bytes_from_device;
    uint64_t bytes_between_devices;
    uint64_t control_messages; /* Sent about load and migration. */
} covey_stats;

#define COVEY_STATS() ((covey_stats){.size = sizeof(covey_stats)})

/* Local, from any thread; exact after a wait. Set `stats->size` first. */
COVEY_API covey_status covey_stats_query(const covey_runtime *runtime, covey_stats *stats);

#endif
