/* Deciding a host's shares, and turning one rank's share into places for its workers. */
#include "base/settings.h"
#include "node/placement_host.h"

#include <stdlib.h>

static covey_status out_of_memory(void)
{
    return FAIL(COVEY_ERROR_MEMORY, "no memory to place the host's ranks");
}

/* A hardware thread stands for its core where the system does not describe cores. */
static void list_cores(struct host *host, unsigned thread_count)
{
    for (unsigned i = 0; i < thread_count; i++) {
        hwloc_obj_t thread = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_PU, i);
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(host->topology, HWLOC_OBJ_CORE, thread);
        hwloc_const_cpuset_t threads = core ? core->cpuset : thread->cpuset;
        if (host->core_count == 0 || host->cores[host->core_count - 1] != threads)
            host->cores[host->core_count++] = threads;
    }
}

/* A binding that names none of the topology's threads, as some containers report, is ignored. */
static covey_status read_binding(struct host *host, int rank)
{
    const struct claim *claim = &host->claims[rank];
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(host->topology);
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    host->ranks[rank].binding = binding;
    if (!binding ||
        hwloc_bitmap_from_ulongs(binding, sizeof claim->cpus / sizeof *claim->cpus, claim->cpus) ||
        (!hwloc_bitmap_intersects(binding, all) && hwloc_bitmap_copy(binding, all)))
        return out_of_memory();
    return COVEY_OK;
}

static covey_status survey_host(struct host *host)
{
    unsigned thread_count = (unsigned)hwloc_get_nbobjs_by_type(host->topology, HWLOC_OBJ_PU);
    host->cores = calloc(thread_count, sizeof(hwloc_const_cpuset_t));
    host->ranks = calloc((size_t)host->rank_count, sizeof *host->ranks);
    if (!host->cores || !host->ranks)
        return out_of_memory();
    list_cores(host, thread_count);
    covey_status status = COVEY_OK;
    for (int rank = 0; rank < host->rank_count && !status; rank++)
        status = read_binding(host, rank);
    return status;
}

static void free_host(struct host *host)
{
    deal_close(&host->core_deal);
    deal_close(&host->gpu_deal);
    for (int rank = 0; host->ranks && rank < host->rank_count; rank++)
        hwloc_bitmap_free(host->ranks[rank].binding);
    free(host->ranks);
    free(host->cores);
    free(host->gpus);
}

static void take_devices(const struct host *host, int self, struct placement *placement)
{
    const struct claim *claim = &host->claims[self];
    for (int ordinal = 0; ordinal < claim->visible_count; ordinal++) {
        int gpu = host_find_gpu(host, &claim->visible[ordinal]);
        if (deal_uses(&host->gpu_deal, self, gpu))
            placement->devices[placement->device_count++] = (struct placed_device){
                .ordinal = ordinal, .sharers = deal_users(&host->gpu_deal, gpu), .core = -1};
    }
}

/* Splits the rank's cores evenly among `seats` entries: one each, unless there is a quota. */
static covey_status fill_seats(const struct host *host, int self, int seats, hwloc_bitmap_t *cores)
{
    const struct hand *hand = &host->core_deal.hands[self];
    int core_count = hand->held > 0 ? hand->held : 1;
    int taken = 0;
    for (int core = 0; core < host->core_count; core++) {
        if (!deal_uses(&host->core_deal, self, core))
            continue;
        hwloc_bitmap_t seat = cores[taken++ * seats / core_count];
        if (hwloc_bitmap_or(seat, seat, host->cores[core]) ||
            hwloc_bitmap_and(seat, seat, host->ranks[self].binding))
            return out_of_memory();
    }
    return COVEY_OK;
}

static covey_status take_cores(const struct host *host, int self, struct placement *placement)
{
    int seats = host->ranks[self].seats > 0 ? host->ranks[self].seats : 1;
    int workers = host->claims[self].workers;
    if (workers == SETTING_AUTO)
        workers = seats > placement->device_count ? seats - placement->device_count : 1;
    int count = workers > seats ? workers : seats;
    placement->cores = calloc((size_t)count, sizeof(hwloc_bitmap_t));
    if (!placement->cores)
        return out_of_memory();
    placement->cpu_workers = workers;
    placement->core_count = count;
    for (int i = 0; i < count; i++) {
        placement->cores[i] = hwloc_bitmap_alloc();
        if (!placement->cores[i])
            return out_of_memory();
    }
    covey_status status = fill_seats(host, self, seats, placement->cores);
    for (int i = seats; i < count && !status; i++)
        if (hwloc_bitmap_copy(placement->cores[i], placement->cores[i - seats]))
            status = out_of_memory();
    return status;
}

/* Moves to cores[last] the last core up to there that is near, if there is one. */
static void move_near_core(hwloc_bitmap_t *cores, int last, hwloc_const_cpuset_t near)
{
    int found = last;
    while (found >= 0 && !hwloc_bitmap_intersects(cores[found], near))
        found--;
    if (found < 0)
        return;
    hwloc_bitmap_t core = cores[found];
    for (int i = found; i < last; i++)
        cores[i] = cores[i + 1];
    cores[last] = core;
}

/* The cores beyond those of the CPU workers go to the GPUs' threads. */
static void keep_device_cores(const struct host *host, int self, struct placement *placement)
{
    int last = placement->core_count - 1;
    for (int i = 0; i < placement->device_count && last >= placement->cpu_workers; i++, last--) {
        struct placed_device *device = &placement->devices[i];
        int gpu = host_find_gpu(host, &host->claims[self].visible[device->ordinal]);
        move_near_core(placement->cores, last, host->gpus[gpu].near);
        device->core = last;
    }
}

static covey_status take_share(const struct host *host, int self, struct placement *placement)
{
    take_devices(host, self, placement);
    covey_status status = take_cores(host, self, placement);
    if (status)
        return status;
    keep_device_cores(host, self, placement);
    placement->crowded = host_is_crowded(host, self);
    placement->limit = host->ranks[self].limit;
    if (self == 0)
        host_judge_binding(host, placement->warning);
    return COVEY_OK;
}

covey_status placement_decide(hwloc_topology_t topology, const struct claim *claims, int count,
                              int self, struct placement *placement)
{
    struct host host = {.topology = topology, .claims = claims, .rank_count = count};
    *placement = (struct placement){0};
    covey_status status = survey_host(&host);
    if (!status)
        status = host_share_gpus(&host);
    if (!status)
        status = host_share_cores(&host);
    if (!status)
        status = take_share(&host, self, placement);
    placement->host_ranks = count;
    if (status)
        placement_free(placement);
    free_host(&host);
    return status;
}

void placement_free(struct placement *placement)
{
    for (int i = 0; i < placement->core_count; i++)
        hwloc_bitmap_free(placement->cores[i]);
    free(placement->cores);
    *placement = (struct placement){0};
}
