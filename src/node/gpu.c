/* Creates a GPU worker, and starts and ends its thread. */
#include "node/gpu_state.h"

static covey_status pool_limit(const struct node_config *config, const struct placed_device *placed,
                               size_t *limit)
{
    const struct device_identity *identity = &config->identities[placed->ordinal];
    struct amount amount = config->settings->cuda.memory;
    if ((uint64_t)amount.bytes > identity->bytes)
        return FAIL(COVEY_ERROR_SETTING,
                    "cuda.memory is %lld bytes, but the %s of rank %d has %llu",
                    (long long)amount.bytes, identity->name, config->rank,
                    (unsigned long long)identity->bytes);
    *limit = amount.bytes ? (size_t)amount.bytes
                          : (size_t)(amount.fraction * (double)identity->bytes / placed->sharers);
    return COVEY_OK;
}

covey_status gpu_create(struct node *node, covey_memory memory, struct worker **result)
{
    const struct placed_device *placed = &node->config.placement->devices[memory - 1];
    size_t limit;
    covey_status status = pool_limit(&node->config, placed, &limit);
    if (status)
        return status;
    struct worker *worker =
        worker_create(sizeof(struct gpu), node, node->cpu_count + memory - 1, placed->core);
    if (!worker)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for the worker of GPU %d", memory - 1);
    worker->view.kind = COVEY_KIND_GPU;
    worker->view.memory = memory;
    worker->view.cuda_device = placed->ordinal;
    worker->view.memory_bytes = limit;
    worker->view.name = node->config.identities[placed->ordinal].name;
    worker->view.sms = node->config.identities[placed->ordinal].sms;
    worker->view.group = memory;
    struct gpu *gpu = (struct gpu *)worker;
    gpu->whole.streams = (int)node->config.settings->cuda.streams;
    list_init(&gpu->bays);
    list_append(&gpu->bays, &gpu->whole.link);
    gpu->driver = node->config.driver;
    list_init(&gpu->spare_operations);
    *result = worker;
    return COVEY_OK;
}

static covey_status set_up(struct gpu *gpu)
{
    const struct placement *placement = gpu->worker.node->config.placement;
    int peers[MAX_DEVICES];
    for (int i = 0; i < placement->device_count; i++)
        peers[i] = placement->devices[i].ordinal;
    covey_status status =
        gpu->driver->enter(gpu->worker.view.cuda_device, peers, placement->device_count);
    return status ? status : gpu_streams_open(gpu);
}

static void *gpu_main(void *argument)
{
    struct gpu *gpu = argument;
    gpu_memory_open(gpu);
    covey_status status = set_up(gpu);
    if (status)
        failure_record(&gpu->start_failure, status, false, 0);
    bell_ring(&gpu->started);
    if (!status)
        gpu_work(gpu);
    gpu_close_channels(gpu);
    gpu_close_interrupts(gpu);
    gpu_streams_close(gpu);
    arena_free(&gpu->arena);
    return NULL;
}

covey_status gpu_start(struct gpu *gpu)
{
    struct worker *worker = &gpu->worker;
    covey_status status =
        thread_start(&worker->thread, worker->node, worker->core, "covey-gpu", gpu_main, gpu);
    if (status)
        return status;
    while (bell_rings(&gpu->started) == 0)
        bell_wait(&gpu->started, 0, FOREVER);
    struct failure failure = failure_read(&gpu->start_failure);
    if (failure.status)
        return FAIL(failure.status,
                    "rank %d cannot use its %s (cuda.devices=none leaves it out): %s",
                    worker->node->config.rank, worker->view.name, failure.message);
    return COVEY_OK;
}

void gpu_destroy(struct gpu *gpu)
{
    worker_destroy(&gpu->worker);
}

uint64_t gpu_beats(const struct gpu *gpu)
{
    return counter_read(&gpu->beats);
}

bool gpu_is_busy(const struct gpu *gpu)
{
    return atomic_load_explicit(&gpu->is_busy, memory_order_relaxed);
}

void gpu_add_stats(const struct gpu *gpu, covey_stats *stats)
{
    stats->tasks_gpu += counter_read(&gpu->worker.tasks);
    stats->bytes_to_device += counter_read(&gpu->bytes_in);
    stats->bytes_from_device += counter_read(&gpu->bytes_out);
    stats->bytes_between_devices += counter_read(&gpu->bytes_from_peers);
}
