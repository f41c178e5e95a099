/* Opens and closes a node. */
#include "node/node.h"
#include "node/chore.h"
#include "node/cpu.h"
#include "node/gpu.h"
#include "node/kernel.h"
#include "node/sharing/warden.h"

#include <stdlib.h>

static covey_status create_workers(struct node *node)
{
    const struct placement *placement = node->config.placement;
    size_t count = (size_t)placement->cpu_workers + (size_t)placement->device_count;
    node->workers = calloc(count, sizeof(struct worker *));
    if (!node->workers)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for %zu workers", count);
    node->may_spin = !placement->crowded;
    for (; node->cpu_count < placement->cpu_workers; node->cpu_count++) {
        covey_status status = cpu_create(node, node->cpu_count, &node->workers[node->cpu_count]);
        if (status)
            return status;
    }
    for (; node->gpu_count < placement->device_count; node->gpu_count++) {
        node->may_spin &= placement->devices[node->gpu_count].core >= 0;
        covey_status status = gpu_create(node, COVEY_GPU(node->gpu_count),
                                         &node->workers[node->cpu_count + node->gpu_count]);
        if (status)
            return status;
    }
    return COVEY_OK;
}

static covey_status open_policy(struct node *node)
{
    struct roster *roster = &node->scheduler.roster;
    int count = node->cpu_count + node->gpu_count;
    roster->places = calloc((size_t)count, sizeof *roster->places);
    if (!roster->places)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for %d workers", count);
    for (; roster->count < count; roster->count++) {
        struct worker *worker = node->workers[roster->count];
        roster->places[roster->count] = (struct place){worker->view, worker, NULL};
    }
    return scheduler_open(&node->scheduler, node, node->config.policy);
}

static covey_status start_workers(struct node *node)
{
    covey_status status = seat_open(node);
    for (int i = 1; i < node->cpu_count && !status; i++)
        status = cpu_start(node->workers[i]);
    for (int i = 0; i < node->gpu_count && !status; i++)
        status = gpu_start(node_gpu(node, COVEY_GPU(i)));
    return status;
}

covey_status node_open(struct node *node, const struct node_config *config)
{
    node->config = *config;
    node->is_observed = config->trace || config->profiler;
    atomic_init(&node->epoch, 1);
    list_init(&node->away);
    list_init(&node->returned);
    host_memory_open(&node->host_memory, &node->config);
    contexts_open(node);
    queues_open(node);
    covey_status status = create_workers(node);
    if (!status)
        status = chore_create_kernels(node);
    if (!status)
        status = open_policy(node);
    return status ? status : start_workers(node);
}

void node_stop(struct node *node)
{
    if (!node->config.settings || atomic_exchange(&node->is_closing, true))
        return;
    for (int i = 0; i < node->cpu_count + node->gpu_count; i++)
        worker_wake(node->workers[i]);
    seat_close(node);
    warden_stop(node);
    for (int i = 0; i < node->cpu_count + node->gpu_count; i++)
        thread_join(&node->workers[i]->thread);
}

void node_close(struct node *node)
{
    if (!node->config.settings)
        return;
    node_stop(node);
    queues_close(node);
    contexts_close(node);
    scheduler_close(&node->scheduler);
    for (int i = 0; i < node->gpu_count; i++)
        gpu_destroy(node_gpu(node, COVEY_GPU(i)));
    for (int i = 0; i < node->cpu_count; i++)
        cpu_destroy(node->workers[i]);
    free(node->workers);
    host_memory_close(&node->host_memory);
    map_free(&node->kernels, kernel_free);
    free(node->scratch.data);
    pool_free(&node->pool);
}

covey_status node_check_memory(const struct node *node, covey_memory memory, const char *field)
{
    if (memory < COVEY_HOST)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s is %d: use COVEY_HOST or COVEY_GPU(index)", field,
                    memory);
    if (memory > node->gpu_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s names GPU %d, but rank %d has %d GPUs", field,
                    memory - 1, node->config.rank, node->gpu_count);
    return COVEY_OK;
}
