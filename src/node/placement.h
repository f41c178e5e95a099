/* Sharing out one host's cores and GPUs among its ranks. Every rank of the host computes the whole
 * answer from the same claims, so they agree without talking further. */
#ifndef COVEY_NODE_PLACEMENT_H
#define COVEY_NODE_PLACEMENT_H

#include "base/status.h"
#include "node/device.h"

#include <hwloc.h>

enum { PLACEMENT_MAX_CPUS = 4096 };

/* What one rank may use and asks for. Plain bytes, so that ranks can exchange it. */
struct claim {
    unsigned long cpus[PLACEMENT_MAX_CPUS / (8 * sizeof(unsigned long))]; /* Its binding. */
    double quota;      /* Cores' worth of CPU time that its control group allows; 0 if no limit. */
    uint64_t quota_id; /* Equal for ranks that draw on the same quota. */
    int rank;          /* In the runtime's communicator, for messages. */
    int workers;       /* cpu.workers, or SETTING_AUTO. */
    int devices;       /* cuda.devices, or SETTING_AUTO. */
    bool bind;         /* cpu.bind. */
    int visible_count;
    struct device_identity visible[MAX_DEVICES]; /* By this rank's device ordinal. */
};

struct placed_device {
    int ordinal; /* Index in the claim's `visible`. */
    int sharers; /* Ranks on this GPU, this one included. */
    int core;    /* Index in `cores` of the core kept for its worker, or -1 if it has none. */
};

/* What keeps a rank from having more cores. */
enum core_limit { LIMIT_OTHER_RANKS, LIMIT_QUOTA, LIMIT_HOST, LIMIT_BINDING };

/* Where workers outnumber cores, `cores` repeats them. Where a quota pays for fewer cores than the
 * rank may run on, each entry is a group of cores, within which the system finds an idle one. */
struct placement {
    hwloc_bitmap_t *cores; /* Each core's hardware threads. CPU worker i runs on cores[i]. */
    int core_count;
    int cpu_workers; /* At least 1, at most core_count. */
    bool crowded;    /* Another rank or worker uses these cores too: do not bind, do not spin. */
    int host_ranks;  /* This one included. */
    enum core_limit limit; /* Unless cpu.workers asks for fewer. */
    int device_count;
    struct placed_device devices[MAX_DEVICES];
    char warning[MESSAGE_CAPACITY]; /* For the user, from the host's first rank; else empty. */
};

/* The whole host, the same for each of its ranks whatever their cpusets. It opens no GPU and
 * changes no binding. The caller ends it with hwloc_topology_destroy. Reading the PCI tree takes
 * most of the time. */
covey_status placement_load_topology(bool has_pci, hwloc_topology_t *topology);

/* Fills in `cpus`, `quota` and `quota_id` for the calling process. */
covey_status placement_probe(hwloc_topology_t topology, struct claim *claim);

/* The share of claims[self]. A setting that cannot be met fails on every rank of the host, with the
 * same message. On failure nothing is left to free. */
covey_status placement_decide(hwloc_topology_t topology, const struct claim *claims, int count,
                              int self, struct placement *placement);

/* Accepts a zeroed struct. */
void placement_free(struct placement *placement);

#endif
