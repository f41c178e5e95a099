/* What the parts of placement know about a host while they share it out. */
#ifndef COVEY_NODE_PLACEMENT_HOST_H
#define COVEY_NODE_PLACEMENT_HOST_H

#include "node/placement.h"
#include "node/placement_deal.h"

struct host_gpu {
    struct device_identity identity;
    hwloc_const_cpuset_t near; /* The whole host if its place is unknown. */
};

struct host_rank {
    hwloc_bitmap_t binding; /* Never empty. */
    int seats;              /* How many threads it may keep busy at once; 0 if it only borrows. */
    enum core_limit limit;
};

/* Ranks are numbered as their claims are. */
struct host {
    hwloc_topology_t topology;
    const struct claim *claims;
    struct host_rank *ranks;
    int rank_count;
    hwloc_const_cpuset_t *cores; /* In hwloc's logical order, so that neighbours share caches. */
    int core_count;
    struct host_gpu *gpus; /* Those that any rank sees. */
    int gpu_count;
    struct deal core_deal;
    struct deal gpu_deal;
};

/* Fills in `gpus` and `gpu_deal`. */
covey_status host_share_gpus(struct host *host);

/* The index in `gpus` of a device that a claim lists. */
int host_find_gpu(const struct host *host, const struct device_identity *identity);

/* Fills in `core_deal` and the ranks' seats. It follows the GPUs, which draw their ranks near. */
covey_status host_share_cores(struct host *host);

/* Whether the rank's threads compete for cores, with each other or with another rank's. */
bool host_is_crowded(const struct host *host, int rank);

/* Leaves `warning` alone unless the ranks' bindings waste most of the host. */
void host_judge_binding(const struct host *host, char warning[MESSAGE_CAPACITY]);

#endif
