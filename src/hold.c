/* The life of a hold: its value arrives, the program waits for it and uses it, and releases it. */
#include "hold.h"
#include "base/graveyard.h"
#include "node/access.h"
#include "node/sharing/warden.h"

#include <unistd.h>

enum hold_state { HOLD_PENDING, HOLD_READY, HOLD_GIVEN_UP };

/* The payload of the job, which may outlast the hold. */
struct arrival {
    _Atomic(enum hold_state) state;
    covey_status status;
    covey_data data;
};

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

struct job *hold_create_job(covey_runtime *runtime, covey_memory memory, covey_hold *hold)
{
    struct job *job = access_create(&runtime->node, memory, arrive, sizeof(struct arrival));
    *(struct arrival *)job_payload(job) =
        (struct arrival){.state = hold ? HOLD_PENDING : HOLD_GIVEN_UP};
    if (hold) {
        *hold = (covey_hold){.job = job, .thread = this_worker ? 0 : gettid()};
        list_append(&runtime->holds, &hold->link);
        atomic_fetch_add(&runtime->node.holds, 1);
    }
    return job;
}

bool hold_is_ready(const covey_hold *hold)
{
    return !hold->job || atomic_load(&arrival_of(hold)->state) == HOLD_READY;
}

struct label_text hold_describe(const covey_hold *hold)
{
    return label_describe(hold->job->uses[0].data->label);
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
                hold_describe(hold).text,
                failure.status ? failure.message
                               : "its maker failed, on another rank or before the last wait");
}

covey_status covey_hold_test(covey_hold *hold, bool *ready)
{
    covey_status status = check(hold, __func__);
    if (status || !ready)
        return status ? status : FAIL_NULL("ready");
    if (!hold_is_ready(hold))
        covey_progress(runtime_of_hold(hold));
    *ready = hold_is_ready(hold);
    return *ready ? outcome(hold) : COVEY_OK;
}

static bool has_arrived(void *hold)
{
    return hold_is_ready(hold);
}

static covey_status await(covey_hold *hold)
{
    const struct job *job = hold->job;
    struct vigil vigil = {.wait = {.kind = WAIT_FOR_TASKS,
                                   .call = "an acquire",
                                   .is_opener = runtime_is_opener(runtime_of_hold(hold)),
                                   .is_over = has_arrived,
                                   .context = hold}};
    for (int slot = 0; slot < QUEUE_SLOTS && job->needed_queues; slot++)
        vigil.needs[slot] = job->needed_queues >> slot & 1 ? job->needed_order : 0;
    if (job->needed_queues)
        vigil_keep(job->node, &vigil);
    else
        seat_wait(job->node, &vigil.wait);
    if (vigil.wait.has_given_up)
        return FAIL(COVEY_ERROR_STATE, "the wait for %s would never return: %s",
                    hold_describe(hold).text, covey_error());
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
