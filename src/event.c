/* Creates events, waits for them and frees them. */
#include "event.h"
#include "base/hash.h"
#include "node/kernel.h"

size_t event_footprint(const struct node *node)
{
    return pool_footprint(sizeof(covey_event)) + data_footprint(node);
}

covey_event *event_create(covey_runtime *runtime, const covey_kernel *kernel, int home,
                          bool is_shared)
{
    covey_event *event = pool_take(&runtime->node.pool, sizeof *event);
    /* Ranks leave out different tasks, so they could not agree on a serial number. */
    struct handle_config config = {.scope = is_shared ? SCOPE_SHARED : SCOPE_PRIVATE,
                                   .owner = home,
                                   .id = hash_add(ID_EVENT, kernel->hash),
                                   .shape = EVENT_SHAPE,
                                   .label = label_of_event()};
    if (!handle_open_empty(&event->handle, &runtime->cluster, &config)) {
        pool_give(&runtime->node.pool, event, sizeof *event);
        return NULL;
    }
    list_append(&runtime->events, &event->link);
    return event;
}

void event_free(covey_event *event)
{
    list_remove(&event->link);
    handle_close(&event->handle);
    pool_give(&event->handle.cluster->node->pool, event, sizeof *event);
}

covey_status covey_event_wait(covey_event *event)
{
    if (!event)
        return FAIL_NULL("event");
    if (event->handle.owner != event->handle.cluster->rank)
        return FAIL(COVEY_ERROR_STATE,
                    "covey_event_wait: only rank %d, the task's home, can wait for it",
                    event->handle.owner);
    covey_hold *hold;
    covey_status status = covey_acquire(&event->handle, NULL, &hold);
    return status ? status : covey_release(hold);
}

covey_status covey_event_destroy(covey_event *event)
{
    if (!event)
        return COVEY_OK;
    struct node *node = event->handle.cluster->node;
    spin_lock(&node->submission);
    bool has_memory = pool_reserve(&node->pool, data_footprint(node));
    if (has_memory)
        event_free(event);
    spin_unlock(&node->submission);
    return has_memory ? COVEY_OK : FAIL(COVEY_ERROR_MEMORY, "no memory to destroy an event");
}

void events_destroy_all(covey_runtime *runtime)
{
    LIST_EACH (link, &runtime->events)
        covey_event_destroy(CONTAINER(link, covey_event, link));
}
