/* Memory for the program's own buffers. */
#include "runtime.h"

#include <stdlib.h>

struct allocation {
    covey_runtime *runtime;
    covey_memory memory;
    void *ptr;
    struct block *block; /* On the host. */
};

static int ordinal_of(const struct allocation *allocation)
{
    return node_gpu_worker(&allocation->runtime->node, allocation->memory)->view.cuda_device;
}

static covey_status obtain(struct allocation *allocation, size_t bytes)
{
    struct node *node = &allocation->runtime->node;
    if (allocation->memory != COVEY_HOST) {
        covey_status status =
            node->config.driver->allocate(ordinal_of(allocation), bytes, &allocation->ptr);
        return status ? FAIL(status, "rank %d cannot allocate %zu bytes on GPU %d: %s",
                             node->config.rank, bytes, allocation->memory - 1, covey_error())
                      : COVEY_OK;
    }
    allocation->block = host_memory_take(&node->host_memory, bytes);
    if (!allocation->block)
        return COVEY_ERROR_MEMORY;
    allocation->ptr = allocation->block->ptr;
    return COVEY_OK;
}

static void release(void *value)
{
    struct allocation *allocation = value;
    struct node *node = &allocation->runtime->node;
    if (allocation->block)
        host_memory_give(&node->host_memory, allocation->block);
    else
        node->config.driver->free(ordinal_of(allocation), allocation->ptr);
    free(allocation);
}

covey_status covey_allocate(covey_runtime *runtime, covey_memory memory, size_t bytes, void **ptr)
{
    covey_status status = runtime_check_with(runtime, ptr, "ptr", __func__);
    if (status)
        return status;
    status = node_check_memory(&runtime->node, memory, "covey_allocate's memory");
    if (status)
        return status;
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return FAIL(COVEY_ERROR_MEMORY, "no memory to record an allocation");
    *allocation = (struct allocation){.runtime = runtime, .memory = memory};
    status = obtain(allocation, bytes ? bytes : 1);
    if (status) {
        free(allocation);
        return status;
    }
    spin_lock(&runtime->node.submission);
    bool is_recorded = map_add(&runtime->allocations, (uintptr_t)allocation->ptr, allocation);
    spin_unlock(&runtime->node.submission);
    if (!is_recorded) {
        release(allocation);
        return FAIL(COVEY_ERROR_MEMORY, "no memory to record an allocation");
    }
    *ptr = allocation->ptr;
    return COVEY_OK;
}

covey_status covey_free(covey_runtime *runtime, void *ptr)
{
    covey_status status = runtime_check(runtime, __func__);
    if (status)
        return status;
    if (!ptr)
        return COVEY_OK;
    spin_lock(&runtime->node.submission);
    struct allocation *allocation = map_remove(&runtime->allocations, (uintptr_t)ptr);
    spin_unlock(&runtime->node.submission);
    if (!allocation)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "covey_free: %p is not from this runtime's covey_allocate", ptr);
    release(allocation);
    return COVEY_OK;
}

void allocations_free_all(covey_runtime *runtime)
{
    map_free(&runtime->allocations, release);
}
