/* Values go from their owner to the home that reads them, and new versions go back. */
#include "cluster/route.h"
#include "base/hash.h"
#include "cluster/reduction.h"
#include "cluster/transfer.h"
#include "node/sharing/membership.h"

/* Beside READ and WRITE in a handle's `mode`. The first is there if some use does not commute. */
enum { IS_ORDERED = COVEY_MODE_COMMUTE ^ COVEY_MODE_UPDATE, IS_ROUTED = 2 * IS_ORDERED };

/* A handle that appears twice counts once, at its first use, with both modes. */
static void merge_modes(const covey_use *uses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        uses[i].handle->mode |= uses[i].mode ^ IS_ORDERED;
}

/* Another home has only a copy, and must have the versions in their order. */
static struct use use_of(const covey_handle *handle, unsigned mode)
{
    const struct cluster *cluster = handle->cluster;
    bool commutes = mode == COVEY_MODE_UPDATE && handle->owner == cluster->rank &&
                    !cluster->node->config.settings->node.reproducible;
    return (struct use){.data = handle->data,
                        .mode = mode & COVEY_MODE_UPDATE,
                        .commutes = commutes ? COMMUTES_AS_TASK : COMMUTES_NOT};
}

void route_locally(const covey_use *uses, struct job *job)
{
    merge_modes(uses, job->use_count);
    for (size_t i = 0; i < job->use_count; i++) {
        covey_handle *handle = uses[i].handle;
        job->uses[i] = use_of(handle, handle->mode);
        handle->version += (handle->mode & COVEY_MODE_WRITE) != 0;
        handle->mode = 0;
    }
}

size_t route_footprint(const struct node *node, size_t use_count)
{
    size_t per_use = data_footprint(node) + 2 * transfer_footprint();
    return POOL_LARGEST + pool_footprint(sizeof(struct membership)) +
           pool_footprint(sizeof(struct ticket)) + use_count * per_use;
}

bool route_reserve(const struct route *route)
{
    struct node *node = route->cluster->node;
    return pool_reserve(&node->pool, route_footprint(node, route->use_count));
}

static uint64_t value_of(const covey_handle *handle)
{
    return hash_add(handle->id, handle->version);
}

/* With no task to go by, a value that was on a GPU is expected to be used on one. */
static struct shipment shipment_of(const covey_handle *handle, enum direction direction, int peer)
{
    return (struct shipment){.direction = direction,
                             .peer = peer,
                             .data = handle->data,
                             .value = value_of(handle),
                             .wants_gpu = handle->data->user_memory != COVEY_HOST};
}

static void note_use(const struct route *route, const covey_handle *handle)
{
    journal_note(handle, handle->mode ^ IS_ORDERED, route->signature, route->home);
}

static void fetch(struct route *route, covey_handle *handle, const struct job *job)
{
    struct cluster *cluster = route->cluster;
    note_use(route, handle);
    if (handle->data)
        return;
    handle->data = data_create_empty(cluster->node, handle->shape, handle->label);
    handle_note_spread(handle);
    if (!(handle->mode & COVEY_MODE_READ))
        return;
    bool is_bounded = job && handle->data->bytes > cluster->eager;
    if (is_bounded && !route->ticket)
        route->ticket = ticket_create(&cluster->admission);
    struct shipment shipment = shipment_of(handle, RECEIVE, handle->owner);
    shipment.ticket = is_bounded ? route->ticket : NULL;
    shipment.wants_gpu = job ? job_favours_gpu(job) : shipment.wants_gpu;
    transfer_submit(cluster, &shipment);
}

static void ship(const covey_handle *handle, enum direction direction, int peer)
{
    struct shipment shipment = shipment_of(handle, direction, peer);
    transfer_submit(handle->cluster, &shipment);
}

static void serve(const struct route *route, covey_handle *handle)
{
    note_use(route, handle);
    if ((handle->mode & COVEY_MODE_READ) && !handle_add_holder(handle, route->home))
        ship(handle, SEND, route->home);
}

void route_inputs(struct route *route, struct job *job)
{
    int rank = route->cluster->rank;
    merge_modes(route->uses, route->use_count);
    for (size_t i = 0; i < route->use_count; i++) {
        covey_handle *handle = route->uses[i].handle;
        unsigned mode = handle->mode & IS_ROUTED ? 0 : handle->mode;
        if (mode && handle->owner != route->home && rank == route->home)
            fetch(route, handle, job);
        else if (mode && handle->owner != route->home && rank == handle->owner)
            serve(route, handle);
        handle->mode |= IS_ROUTED;
        if (job)
            job->uses[i] = use_of(handle, mode);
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
        ship(handle, SEND, handle->owner);
    else if (cluster->rank == handle->owner)
        ship(handle, RECEIVE, route->home);
}

void route_outputs(const struct route *route)
{
    for (size_t i = 0; i < route->use_count; i++) {
        covey_handle *handle = route->uses[i].handle;
        bool is_written = handle->mode & COVEY_MODE_WRITE;
        handle->mode = 0;
        if (is_written) {
            handle_advance(handle, route->signature, route->home);
            hand_back(route, handle);
        }
    }
    if (route->ticket)
        ticket_present(route->ticket);
}

/* The new owner reads the value as a task would, and keeps its copy. */
bool route_to_owner(covey_handle *handle, int owner)
{
    covey_use use = {handle, COVEY_MODE_READ};
    struct route route = {.cluster = handle->cluster,
                          .signature = signature_of_call("covey_handle_move"),
                          .home = owner,
                          .uses = &use,
                          .use_count = 1};
    if (!reduction_close(handle) || !route_reserve(&route) || !handle_prepare_owner(handle, owner))
        return false;
    /* Ranks that have left out its writers have counted fewer versions, so all start again. */
    handle->version = 0;
    handle->history = 0;
    handle->maker = NULL;
    route_inputs(&route, NULL);
    route_outputs(&route);
    handle_set_owner(handle, owner);
    return true;
}
