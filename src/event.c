/* Creates events, waits for them and frees them. */
#include "event.h"
#include "base/graveyard.h"
#include "base/hash.h"
#include "node/kernel.h"

#include <stdlib.h>

covey_event *event_create(covey_runtime *runtime, const covey_kernel *kernel, int home,
                          bool is_shared)
{
    covey_event *event = malloc(sizeof *event);
    /* Ranks leave out different tasks, so they could not agree on a serial number. */
    struct handle_config config = {.scope = is_shared ? SCOPE_SHARED : SCOPE_PRIVATE,
                                   .owner = home,
                                   .id = hash_add(ID_EVENT, kernel->hash),
                                   .shape = EVENT_SHAPE,
                                   .label = label_of_event()};
    if (!event || !handle_open_empty(&event->handle, &runtime->cluster, &config)) {
        free(event);
        return NULL;
    }
    list_append(&runtime->events, &event->link);
    return event;
}

void event_free(covey_event *event)
{
    list_remove(&event->link);
    handle_close(&event->handle);
    graveyard_bury(event, sizeof *event);
}

static covey_status check(const covey_event *event, const char *call)
{
    return event->handle.cluster ? handle_check(&event->handle, call)
                                 : FAIL_DESTROYED(call, "event");
}

covey_status covey_event_wait(covey_event *event)
{
    covey_status status = event ? check(event, __func__) : FAIL_NULL("event");
    if (status)
        return status;
    if (event->handle.owner != event->handle.cluster->rank)
        return FAIL(COVEY_ERROR_STATE,
                    "covey_event_wait: only rank %d, the task's home, can wait for it",
                    event->handle.owner);
    if (this_worker)
        return FAIL(COVEY_ERROR_STATE, "a kernel cannot wait in covey_event_wait");
    covey_hold *hold;
    status = covey_acquire(&event->handle, NULL, &hold);
    return status ? status : covey_release(hold);
}

covey_status covey_event_destroy(covey_event *event)
{
    covey_status status = event ? check(event, __func__) : COVEY_OK;
    if (status || !event)
        return status;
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
