/* Holds: access jobs that stay until the program lets them go. */
#include "base/graveyard.h"
#include "cluster/reduction.h"
#include "cluster/route.h"
#include "node/access.h"
#include "node/sharing/warden.h"
#include "runtime.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum hold_state { HOLD_PENDING, HOLD_READY, HOLD_GIVEN_UP };

/* The payload of the job, which may outlast the hold. */
struct arrival {
    _Atomic(enum hold_state) state;
    covey_status status;
    covey_data data;
};

struct covey_hold {
    struct job *job; /* NULL in the hold that ranks other than the home get. */
    bool is_released;
    bool is_reported;
    pid_t thread; /* That started it; 0 for a kernel. */
    struct list link;
};

struct request {
    covey_handle *handle;
    covey_access access;
    bool is_local;
    int home;
};

static const covey_hold elsewhere;

static struct arrival *arrival_of(const covey_hold *hold)
{
    return job_payload(hold->job);
}

static void arrive(struct job *job)
{
    struct arrival *arrival = job_payload(job);
    struct node *node = job->node;
    data_describe(job->uses[0].data, job->memory, &arrival->data);
    arrival->status = job->failed             ? COVEY_ERROR_MEMORY
                      : job_failed_input(job) ? COVEY_ERROR_TASK
                                              : COVEY_OK;
    job_notify_watcher(job);
    if (atomic_exchange(&arrival->state, HOLD_READY) == HOLD_GIVEN_UP)
        access_finish(job);
    else
        seat_wake_callers(node);
}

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

/* Without a hold it is a prefetch. */
static struct job *create_job(covey_runtime *runtime, const struct request *request,
                              covey_hold *hold)
{
    struct job *job =
        access_create(&runtime->node, request->access.memory, arrive, sizeof(struct arrival));
    *(struct arrival *)job_payload(job) =
        (struct arrival){.state = hold ? HOLD_PENDING : HOLD_GIVEN_UP};
    if (hold) {
        *hold = (covey_hold){.job = job, .thread = this_worker ? 0 : gettid()};
        list_append(&runtime->holds, &hold->link);
        atomic_fetch_add(&runtime->node.holds, 1);
    }
    return job;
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
    struct job *job =
        route.home == runtime->cluster.rank ? create_job(runtime, request, hold) : NULL;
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

static bool is_ready(void *context)
{
    const covey_hold *hold = context;
    return !hold->job || atomic_load(&arrival_of(hold)->state) == HOLD_READY;
}

static covey_status check(const covey_hold *hold, const char *call)
{
    if (!hold || hold->is_released)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: %s", call,
                    hold ? "the hold has been released" : "hold is NULL");
    return COVEY_OK;
}

static covey_runtime *runtime_of_hold(const covey_hold *hold)
{
    return CONTAINER(hold->job->node, covey_runtime, node);
}

static covey_status outcome(const covey_hold *hold)
{
    if (!hold->job || !arrival_of(hold)->status)
        return COVEY_OK;
    struct failure failure = failure_read(&hold->job->node->failures);
    return FAIL(failure.status ? failure.status : arrival_of(hold)->status, "%s has no value: %s",
                label_describe(hold->job->uses[0].data->label).text,
                failure.status ? failure.message
                               : "its maker failed, on another rank or before the last wait");
}

covey_status covey_hold_test(covey_hold *hold, bool *ready)
{
    covey_status status = check(hold, __func__);
    if (status || !ready)
        return status ? status : FAIL_NULL("ready");
    if (!is_ready(hold))
        covey_progress(runtime_of_hold(hold));
    *ready = is_ready(hold);
    return *ready ? outcome(hold) : COVEY_OK;
}

static covey_status await(covey_hold *hold)
{
    const struct job *job = hold->job;
    struct vigil vigil = {.wait = {.kind = WAIT_FOR_TASKS,
                                   .call = "an acquire",
                                   .is_opener = runtime_is_opener(runtime_of_hold(hold)),
                                   .is_over = is_ready,
                                   .context = hold}};
    for (int slot = 0; slot < QUEUE_SLOTS && job->needed_queues; slot++)
        vigil.needs[slot] = job->needed_queues >> slot & 1 ? job->needed_order : 0;
    if (job->needed_queues)
        vigil_keep(job->node, &vigil);
    else
        seat_wait(job->node, &vigil.wait);
    if (vigil.wait.has_given_up)
        return FAIL(COVEY_ERROR_STATE, "the wait for %s would never return: %s",
                    label_describe(job->uses[0].data->label).text, covey_error());
    return COVEY_OK;
}

covey_status covey_hold_wait(covey_hold *hold)
{
    covey_status status = check(hold, __func__);
    if (status)
        return status;
    if (this_worker)
        return FAIL(COVEY_ERROR_STATE, "a kernel cannot wait for a hold");
    status = hold->job ? await(hold) : COVEY_OK;
    return status ? status : outcome(hold);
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

const covey_data *covey_hold_data(const covey_hold *hold)
{
    const struct arrival *arrival =
        hold && hold->job && !hold->is_released ? arrival_of(hold) : NULL;
    bool has_data = arrival && atomic_load(&arrival->state) == HOLD_READY && !arrival->status;
    return has_data ? &arrival->data : NULL;
}

covey_status covey_release(covey_hold *hold)
{
    covey_status status = hold ? check(hold, __func__) : COVEY_OK;
    if (status || !hold || !hold->job)
        return status;
    covey_runtime *runtime = runtime_of_hold(hold);
    struct job *job = hold->job;
    spin_lock(&runtime->node.submission);
    list_remove(&hold->link);
    spin_unlock(&runtime->node.submission);
    atomic_fetch_sub(&runtime->node.holds, 1);
    if (atomic_exchange(&arrival_of(hold)->state, HOLD_GIVEN_UP) == HOLD_READY)
        access_finish(job);
    hold->is_released = true;
    graveyard_bury(hold, sizeof *hold);
    if (runtime_is_opener(runtime))
        cluster_send_ready(&runtime->cluster);
    return COVEY_OK;
}

void holds_release_all(covey_runtime *runtime)
{
    LIST_EACH (link, &runtime->holds)
        covey_release(CONTAINER(link, covey_hold, link));
}

covey_status holds_check_none(covey_runtime *runtime, const char *call)
{
    covey_status status = COVEY_OK;
    spin_lock(&runtime->node.submission);
    LIST_EACH (link, &runtime->holds) {
        const covey_hold *hold = CONTAINER(link, covey_hold, link);
        if (!status && hold->thread == gettid())
            status = FAIL(COVEY_ERROR_STATE, "%s would never return: this thread still holds %s",
                          call, label_describe(hold->job->uses[0].data->label).text);
    }
    spin_unlock(&runtime->node.submission);
    return status;
}

/* It may have been handed to a thread that Covey does not know, so the wait has to go on. */
static void warn_if_abandoned(const covey_runtime *runtime, covey_hold *hold)
{
    if (hold->is_reported || (hold->thread && tgkill(getpid(), hold->thread, 0) == 0))
        return;
    hold->is_reported = true;
    warn("rank %d is waiting with nothing to run, and %s has left %s held: some thread must "
         "release it",
         runtime->cluster.rank, hold->thread ? "a thread that has ended" : "a kernel",
         label_describe(hold->job->uses[0].data->label).text);
}

bool holds_survey(covey_runtime *runtime, struct label_text *own)
{
    bool has_others = false;
    own->text[0] = '\0';
    spin_lock(&runtime->node.submission);
    LIST_EACH (link, &runtime->holds) {
        covey_hold *hold = CONTAINER(link, covey_hold, link);
        bool is_own = hold->thread == gettid();
        if (is_ready(hold) && !is_own)
            warn_if_abandoned(runtime, hold);
        has_others |= is_ready(hold) && !is_own;
        if (is_ready(hold) && is_own)
            *own = label_describe(hold->job->uses[0].data->label);
    }
    spin_unlock(&runtime->node.submission);
    return has_others;
}

void holds_print(covey_runtime *runtime, FILE *out)
{
    LIST_EACH (link, &runtime->holds) {
        covey_hold *hold = CONTAINER(link, covey_hold, link);
        if (is_ready(hold))
            fprintf(out, "  the program holds %s\n",
                    label_describe(hold->job->uses[0].data->label).text);
    }
}
