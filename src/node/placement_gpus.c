/* Sharing out a host's GPUs. Ordinals differ from rank to rank, so a GPU is known by its UUID. */
#include "base/settings.h"
#include "node/placement_host.h"

#include <stdlib.h>
#include <string.h>

int host_find_gpu(const struct host *host, const struct device_identity *identity)
{
    for (int gpu = 0; gpu < host->gpu_count; gpu++)
        if (memcmp(host->gpus[gpu].identity.uuid, identity->uuid, sizeof identity->uuid) == 0)
            return gpu;
    return DEAL_NONE;
}

static hwloc_const_cpuset_t threads_near(hwloc_topology_t topology, const char *bus_id)
{
    hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(topology, bus_id);
    hwloc_obj_t parent = device ? hwloc_get_non_io_ancestor_obj(topology, device) : NULL;
    return parent ? parent->cpuset : hwloc_topology_get_topology_cpuset(topology);
}

/* GPUs of one socket are kept together, so that a run of them suits one rank. */
static void add_gpu(struct host *host, const struct device_identity *identity)
{
    struct host_gpu added = {*identity, threads_near(host->topology, identity->bus_id)};
    int place = host->gpu_count;
    for (int gpu = 0; gpu < host->gpu_count; gpu++)
        if (hwloc_bitmap_isequal(host->gpus[gpu].near, added.near))
            place = gpu + 1;
    for (int gpu = host->gpu_count++; gpu > place; gpu--)
        host->gpus[gpu] = host->gpus[gpu - 1];
    host->gpus[place] = added;
}

static covey_status list_gpus(struct host *host)
{
    host->gpus = calloc((size_t)host->rank_count * MAX_DEVICES, sizeof *host->gpus);
    if (!host->gpus)
        return FAIL(COVEY_ERROR_MEMORY, "no memory to list the host's GPUs");
    for (int rank = 0; rank < host->rank_count; rank++) {
        const struct claim *claim = &host->claims[rank];
        for (int ordinal = 0; ordinal < claim->visible_count; ordinal++)
            if (host_find_gpu(host, &claim->visible[ordinal]) == DEAL_NONE)
                add_gpu(host, &claim->visible[ordinal]);
    }
    return COVEY_OK;
}

static void rate_gpus(struct host *host, int rank)
{
    const struct claim *claim = &host->claims[rank];
    for (int ordinal = 0; ordinal < claim->visible_count; ordinal++) {
        int gpu = host_find_gpu(host, &claim->visible[ordinal]);
        bool is_near = hwloc_bitmap_intersects(host->gpus[gpu].near, host->ranks[rank].binding);
        deal_set_fit(&host->gpu_deal, rank, gpu, is_near ? FIT_NEAR : FIT_FAR);
    }
}

static covey_status check_request(const struct claim *claim, const struct hand *hand)
{
    if (claim->devices > claim->visible_count)
        return FAIL(COVEY_ERROR_SETTING, "cuda.devices is %d on rank %d, which sees %d GPU%s",
                    claim->devices, claim->rank, claim->visible_count,
                    claim->visible_count == 1 ? "" : "s");
    /* A single GPU can always be shared. */
    int share = hand->held > 1 ? hand->held : 1;
    if (claim->devices > share)
        return FAIL(COVEY_ERROR_SETTING,
                    "cuda.devices is %d on rank %d, but the host's other ranks leave it %d of the "
                    "%d GPUs that it sees",
                    claim->devices, claim->rank, share, claim->visible_count);
    return COVEY_OK;
}

/* Deals each rank the GPUs that it asks for, and up to `if_auto` to one that does not say. */
static void deal_gpus(struct host *host, int if_auto)
{
    for (int rank = 0; rank < host->rank_count; rank++) {
        int asked = host->claims[rank].devices;
        host->gpu_deal.hands[rank].goal = asked == SETTING_AUTO ? if_auto : asked;
    }
    deal_rounds(&host->gpu_deal);
}

covey_status host_share_gpus(struct host *host)
{
    covey_status status = list_gpus(host);
    if (!status)
        status = deal_open(&host->gpu_deal, host->rank_count, host->gpu_count);
    if (status)
        return status;
    for (int rank = 0; rank < host->rank_count; rank++)
        rate_gpus(host, rank);
    deal_gpus(host, 1);
    deal_gpus(host, MAX_DEVICES);
    deal_finish(&host->gpu_deal);
    for (int rank = 0; rank < host->rank_count && !status; rank++)
        status = check_request(&host->claims[rank], &host->gpu_deal.hands[rank]);
    return status;
}
