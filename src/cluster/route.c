/* Values go from their owner to the home that reads them, and new versions go back. */
#include "cluster/route.h"
#include "base/hash.h"
#include "cluster/transfer.h"

enum { MODE_BITS = COVEY_MODE_UPDATE, IS_ROUTED = MODE_BITS + 1 };

/* A handle that appears twice counts once, at its first use, with both modes. */
static void merge_modes(const covey_use *uses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        uses[i].handle->mode |= uses[i].mode;
}

void route_locally(const covey_use *uses, struct job *job)
{
    merge_modes(uses, job->use_count);
    for (size_t i = 0; i < job->use_count; i++) {
        covey_handle *handle = uses[i].handle;
        job->uses[i] = (struct use){.data = handle->data, .mode = handle->mode};
        handle->version += (handle->mode & COVEY_MODE_WRITE) != 0;
        handle->mode = 0;
    }
}

bool route_reserve(const struct route *route)
{
    struct node *node = route->cluster->node;
    size_t per_use = data_footprint(node) + 2 * transfer_footprint();
    return pool_reserve(&node->pool, POOL_LARGEST + pool_footprint(sizeof(struct ticket)) +
                                         route->use_count * per_use);
}

static uint64_t value_of(const covey_handle *handle)
{
    return hash_add(handle->id, handle->version);
}

static uint64_t use_hash(const struct route *route, const covey_handle *handle)
{
    return hash_add(hash_add(route->kernel, value_of(handle)), handle->mode);
}

static void fetch(struct route *route, covey_handle *handle)
{
    struct cluster *cluster = route->cluster;
    cluster->balance += use_hash(route, handle);
    if (handle->data)
        return;
    handle->data = data_create_empty(cluster->node, handle->shape, handle->label);
    handle_note_spread(handle);
    if (!(handle->mode & COVEY_MODE_READ))
        return;
    bool is_large = handle->data->bytes > cluster->eager;
    if (is_large && !route->ticket)
        route->ticket = ticket_create(&cluster->admission);
    transfer_submit(cluster, RECEIVE, handle->owner, handle->data, value_of(handle),
                    is_large ? route->ticket : NULL);
}

static void serve(const struct route *route, covey_handle *handle)
{
    route->cluster->balance -= use_hash(route, handle);
    if ((handle->mode & COVEY_MODE_READ) && !handle_add_holder(handle, route->home))
        transfer_submit(route->cluster, SEND, route->home, handle->data, value_of(handle), NULL);
}

void route_inputs(struct route *route, struct job *job)
{
    int rank = route->cluster->rank;
    merge_modes(route->uses, route->use_count);
    for (size_t i = 0; i < route->use_count; i++) {
        covey_handle *handle = route->uses[i].handle;
        unsigned mode = handle->mode & IS_ROUTED ? 0 : handle->mode;
        if (mode && handle->owner != route->home && rank == route->home)
            fetch(route, handle);
        else if (mode && handle->owner != route->home && rank == handle->owner)
            serve(route, handle);
        handle->mode |= IS_ROUTED;
        if (job)
            job->uses[i] = (struct use){.data = handle->data, .mode = mode};
    }
    if (job && route->ticket)
        job->watcher = &route->ticket->watcher;
}

static void hand_back(const struct route *route, covey_handle *handle)
{
    struct cluster *cluster = route->cluster;
    if (handle->owner == route->home)
        return;
    if (cluster->rank == route->home)
        transfer_submit(cluster, SEND, handle->owner, handle->data, value_of(handle), NULL);
    else if (cluster->rank == handle->owner)
        transfer_submit(cluster, RECEIVE, route->home, handle->data, value_of(handle), NULL);
}

void route_outputs(const struct route *route)
{
    for (size_t i = 0; i < route->use_count; i++) {
        covey_handle *handle = route->uses[i].handle;
        bool is_written = handle->mode & COVEY_MODE_WRITE;
        handle->mode = 0;
        if (is_written && handle->scope == SCOPE_SHARED) {
            handle_advance(handle, route->home);
            hand_back(route, handle);
        } else if (is_written) {
            handle->version++;
        }
    }
    if (route->ticket)
        ticket_present(route->ticket);
}
