/* Submits acquires and prefetches, which take their turn among a handle's tasks. */
#include "cluster/reduction.h"
#include "cluster/route.h"
#include "hold.h"
#include "node/access.h"
#include "submit_check.h"

#include <stdlib.h>

struct request {
    covey_handle *handle;
    covey_access access;
    bool is_local;
    int home;
};

static const covey_hold elsewhere;

static covey_status read_request(covey_handle *handle, const covey_access *given,
                                 struct request *request)
{
    covey_runtime *runtime = runtime_of(handle);
    covey_access *access = &request->access;
    request->handle = handle;
    request->home = handle->owner;
    covey_status status = read_options(access, sizeof *access, given, "covey_access");
    if (!status)
        status = submit_read_home(runtime, access->home, "covey_access", &request->home);
    if (status)
        return status;
    access->mode = access->mode ? access->mode : COVEY_MODE_READ;
    if ((unsigned)access->mode > COVEY_MODE_UPDATE)
        return FAIL(COVEY_ERROR_ARGUMENT, "covey_access.mode is %d", (int)access->mode);
    if (handle->scope == SCOPE_PLACEHOLDER)
        return FAIL(COVEY_ERROR_ARGUMENT, "a placeholder or a covey_each has no value to acquire");
    if (handle_check_whole(handle))
        return COVEY_ERROR_STATE;
    if (handle->scope == SCOPE_PRIVATE && request->home != handle->owner)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s is private, so rank %d cannot acquire it",
                    label_describe(handle->label).text, request->home);
    request->is_local =
        handle->scope == SCOPE_PRIVATE || (access->mode == COVEY_MODE_READ && !access->home);
    if (request->is_local)
        request->home = runtime->cluster.rank;
    else
        status = runtime_check_opener(runtime, "an acquire that is submitted on every rank");
    if (!status && handle->scope == SCOPE_SHARED)
        status = stall_status(&runtime->cluster);
    if (!status && request->home == runtime->cluster.rank)
        status = node_check_memory(&runtime->node, access->memory, "covey_access.memory");
    return status;
}

static covey_status lack_memory(const covey_handle *handle)
{
    return FAIL(COVEY_ERROR_MEMORY, "no memory to acquire %s", label_describe(handle->label).text);
}

/* Under the submission lock. */
static covey_status submit(covey_runtime *runtime, const struct request *request, covey_hold *hold)
{
    covey_handle *handle = request->handle;
    covey_use use = {handle, request->access.mode};
    struct route route = {.cluster = &runtime->cluster,
                          .signature = signature_of_call("covey_acquire"),
                          .home = request->home,
                          .uses = &use,
                          .use_count = 1};
    if (request->is_local && !handle->data)
        return FAIL(
            COVEY_ERROR_STATE,
            "rank %d has no current copy of %s, which rank %d owns: name a `home`, and make "
            "the call on both",
            route.home, label_describe(handle->label).text, handle->owner);
    if (request->is_local && reduction_is_spread(handle))
        return FAIL(COVEY_ERROR_STATE,
                    "other ranks have partial values of %s: wait first, or name a `home` and make "
                    "the call on them too",
                    label_describe(handle->label).text);
    if (!(request->is_local ? reduction_fold_here(handle) : reduction_close(handle)) ||
        !route_reserve(&route))
        return lack_memory(handle);
    struct job *job = route.home == runtime->cluster.rank
                          ? hold_create_job(runtime, request->access.memory, hold)
                          : NULL;
    if (job && request->is_local)
        route_locally(&use, job);
    else
        route_inputs(&route, job);
    if (job)
        access_submit(job, handle->data, use.mode);
    if (!request->is_local)
        route_outputs(&route);
    return COVEY_OK;
}

static covey_status start(const struct request *request, covey_hold *hold)
{
    covey_runtime *runtime = runtime_of(request->handle);
    struct node *node = &runtime->node;
    spin_lock(&node->submission);
    covey_status status = submit(runtime, request, hold);
    spin_unlock(&node->submission);
    if (!status && hold) {
        admission_review(&runtime->cluster.admission);
        seat_wake_callers(node);
    }
    if (!request->is_local)
        cluster_send_ready(&runtime->cluster);
    return status;
}

covey_status covey_acquire_start(covey_handle *handle, const covey_access *access,
                                 covey_hold **hold)
{
    struct request request;
    covey_status status = hold ? handle_check(handle, __func__) : FAIL_NULL("hold");
    if (!status)
        status = read_request(handle, access, &request);
    if (status)
        return status;
    /* Where it is held, it lifts the window anyway. */
    covey_runtime *runtime = runtime_of(handle);
    bool is_here = request.home == runtime->cluster.rank;
    if (!is_here && node_is_window_full(&runtime->node))
        seat_make_room(&runtime->node, true);
    covey_hold *own = is_here ? calloc(1, sizeof *own) : NULL;
    status = is_here && !own ? lack_memory(handle) : start(&request, own);
    if (status)
        free(own);
    else
        *hold = own ? own : (covey_hold *)&elsewhere;
    return status;
}

covey_status covey_acquire(covey_handle *handle, const covey_access *access, covey_hold **hold)
{
    covey_status status = hold ? handle_check(handle, __func__) : FAIL_NULL("hold");
    if (status)
        return status;
    if (this_worker)
        return FAIL(COVEY_ERROR_STATE, "a kernel cannot wait in covey_acquire");
    covey_hold *started = NULL;
    status = covey_acquire_start(handle, access, &started);
    if (!status)
        status = covey_hold_wait(started);
    if (status)
        covey_release(started);
    else
        *hold = started;
    return status;
}

covey_status covey_prefetch(covey_handle *handle, const covey_access *access)
{
    struct request request;
    covey_status status = handle_check(handle, __func__);
    if (!status)
        status = read_request(handle, access, &request);
    if (status)
        return status;
    if (request.access.mode != COVEY_MODE_READ)
        return FAIL(COVEY_ERROR_ARGUMENT, "covey_prefetch only reads");
    covey_runtime *runtime = runtime_of(handle);
    if (node_is_window_full(&runtime->node))
        seat_make_room(&runtime->node, runtime_is_opener(runtime));
    return start(&request, NULL);
}
