/* A GPU's SMs are split once into the smallest groups that it allows, and a partition is any number
 * of them. So partitions come and go in any order. */
#include "node/sharing/bay.h"
#include "node/node.h"

#include <stdlib.h>

static void mark_taken(const struct contexts *contexts, covey_memory memory,
                       const covey_context *except, bool taken[MAX_SM_GROUPS])
{
    for (int i = 0; i < contexts->count; i++) {
        const covey_context *context = contexts->all[i];
        for (int j = 0; context != except && j < context->own.count; j++) {
            const struct place *place = &context->own.places[j];
            for (int k = 0; place->bay && place->view.memory == memory && k < MAX_SM_GROUPS; k++)
                taken[k] |= place->bay->groups[k];
        }
    }
}

/* Takes groups until it has `sms`, or there are no more. */
static void gather(struct bay *bay, const struct device_split *split, const bool *taken, int sms)
{
    for (int group = 0; group < split->group_count && bay->sms < sms; group++) {
        bay->groups[group] = !taken[group];
        bay->sms += taken[group] ? 0 : split->group_sms;
    }
    /* Alone, the spare SMs might not hold a cluster. */
    if (bay->sms > 0 && bay->sms < sms && split->spare_sms && !taken[split->group_count]) {
        bay->groups[split->group_count] = true;
        bay->sms += split->spare_sms;
    }
}

static covey_status carve(struct node *node, covey_memory memory, const covey_context *owner,
                          int sms, struct bay *bay)
{
    const struct device_driver *driver = node->config.driver;
    const covey_worker *gpu = &node_gpu_worker(node, memory)->view;
    struct device_split *split = &node->contexts.splits[memory - 1];
    covey_status status =
        split->groups
            ? COVEY_OK
            : driver->split(gpu->cuda_device, node->config.settings->cuda.clusters, split);
    if (status)
        return FAIL(status, "GPU %d cannot be partitioned: %s", memory - 1, covey_error());
    bool taken[MAX_SM_GROUPS] = {0};
    mark_taken(&node->contexts, memory, owner, taken);
    gather(bay, split, taken, sms);
    if (bay->sms < sms)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "it asks for %d SMs, but a partition can have only %d of the %d on GPU %d", sms,
                    bay->sms, gpu->sms, memory - 1);
    atomic_fetch_add(&node->queues.blocked_calls, 1);
    status = driver->partition_create(gpu->cuda_device, split, bay->groups, &bay->partition);
    atomic_fetch_sub(&node->queues.blocked_calls, 1);
    return status;
}

covey_status bay_create(struct node *node, covey_memory memory, const covey_context *owner,
                        int streams, int sms, struct bay **result)
{
    struct bay *bay = calloc(1, sizeof *bay);
    if (!bay)
        return FAIL(COVEY_ERROR_MEMORY, "there is no memory for it");
    bay->streams = streams ? streams : (int)node->config.settings->cuda.streams;
    covey_status status = sms ? carve(node, memory, owner, sms, bay) : COVEY_OK;
    if (status)
        free(bay);
    else
        *result = bay;
    return status;
}

void bay_free(const struct node *node, struct bay *bay)
{
    if (bay && bay->partition)
        node->config.driver->partition_destroy(bay->partition);
    free(bay);
}
