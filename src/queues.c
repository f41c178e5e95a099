/* The program's calls on queues. */
#include "node/sharing/membership.h"
#include "node/sharing/warden.h"
#include "node/task.h"
#include "runtime.h"

#include <string.h>

enum { MOST_STREAMS = 8 };

static covey_runtime *runtime_of_queue(const covey_queue *queue)
{
    return CONTAINER(queue->node, covey_runtime, node);
}

static covey_status check_live(const covey_queue *queue, const char *call)
{
    if (!queue)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: queue is NULL", call);
    return atomic_load(&queue->is_live) ? runtime_check(runtime_of_queue(queue), call)
                                        : FAIL_DESTROYED(call, "queue");
}

int covey_queue_max_level(const covey_runtime *runtime)
{
    return runtime_is_open(runtime) ? queues_max_level(&runtime->node) : 0;
}

static covey_status read_spec(covey_queue_spec *spec, const covey_queue_spec *given)
{
    covey_status status = read_options(spec, sizeof *spec, given, "covey_queue_spec");
    if (status)
        return status;
    spec->name = spec->name ? spec->name : "unnamed";
    spec->level = spec->level ? spec->level : COVEY_LEVEL_BLOCK;
    spec->share = spec->share == 0 ? 1 : spec->share;
    /* Beyond these, a slice would be lost in the rounding of the others' time. */
    if (!(spec->share >= 1e-3 && spec->share <= 1e6))
        return FAIL(COVEY_ERROR_ARGUMENT, "covey_queue_spec.share is %g, not from 0.001 to 1000000",
                    spec->share);
    if (!(spec->deadline >= 0))
        return FAIL(COVEY_ERROR_ARGUMENT, "covey_queue_spec.deadline is %g seconds",
                    spec->deadline);
    return COVEY_OK;
}

static covey_status check_fixed_fields(const covey_runtime *runtime, const covey_queue_spec *spec)
{
    int most = queues_max_level(&runtime->node);
    if ((unsigned)spec->level > COVEY_LEVEL_INTERRUPT)
        return FAIL(COVEY_ERROR_ARGUMENT, "there is no level %d, only 1 to 3", (int)spec->level);
    if ((int)spec->level > most)
        return FAIL(
            COVEY_ERROR_DEVICE,
            "it asks for level %d, but the GPU gives only level %d: more needs stream memory "
            "operations, and a build with CUDA 12.8 or later",
            (int)spec->level, most);
    if (spec->in_flight < 0)
        return FAIL(COVEY_ERROR_ARGUMENT, "`in_flight` is negative");
    if (spec->streams < 0 || spec->streams > MOST_STREAMS)
        return FAIL(COVEY_ERROR_ARGUMENT, "`streams` must be from 0 to %d", MOST_STREAMS);
    if (spec->context && spec->stream)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "its `stream` says where it runs, so it can have no `context`");
    if (spec->context && !context_is_of(spec->context, &runtime->node))
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "its context has been destroyed, or belongs to another runtime");
    return COVEY_OK;
}

covey_status covey_queue_create(covey_runtime *runtime, const covey_queue_spec *spec,
                                covey_queue **queue)
{
    covey_status status = runtime_check_with(runtime, queue, "queue", __func__);
    if (status)
        return status;
    covey_queue_spec own;
    status = read_spec(&own, spec);
    if (status)
        return status;
    status = check_fixed_fields(runtime, &own);
    if (!status)
        status = queue_create(&runtime->node, &own, queue);
    return status ? FAIL(status, "queue \"%.64s\" on rank %d: %s", own.name, runtime->cluster.rank,
                         covey_error())
                  : COVEY_OK;
}

covey_status covey_queue_update(covey_queue *queue, const covey_queue_spec *spec)
{
    covey_queue_spec own;
    covey_status status = check_live(queue, __func__);
    if (!status)
        status = read_options(&own, sizeof own, spec, "covey_queue_spec");
    if (!status &&
        (own.name || own.level || own.context || own.in_flight || own.streams || own.stream))
        status = FAIL(COVEY_ERROR_ARGUMENT,
                      "covey_queue_update changes only `priority`, `share` and `deadline`");
    if (!status)
        status = read_spec(&own, spec);
    if (status)
        return status;
    queues_lock(queue->node);
    queue->priority = queue->standing = own.priority;
    queue->share = own.share;
    queue->deadline = own.deadline;
    queue->node->queues.is_stale = true;
    queues_unlock(queue->node);
    return COVEY_OK;
}

covey_status covey_queue_set_scheduler(covey_runtime *runtime, covey_queue_scheduler scheduler)
{
    covey_status status = runtime_check(runtime, __func__);
    if (status)
        return status;
    if ((unsigned)scheduler > COVEY_SCHEDULER_DEADLINE)
        return FAIL(COVEY_ERROR_ARGUMENT, "%d is not a covey_queue_scheduler", (int)scheduler);
    queues_lock(&runtime->node);
    arbiter_set_schedule(&runtime->node.queues, scheduler);
    queues_unlock(&runtime->node);
    return COVEY_OK;
}

covey_status covey_queue_suspend(covey_queue *queue)
{
    covey_status status = check_live(queue, __func__);
    if (status)
        return status;
    queue_set_paused(queue, true);
    admission_review(&runtime_of_queue(queue)->cluster.admission);
    return COVEY_OK;
}

covey_status covey_queue_resume(covey_queue *queue)
{
    covey_status status = check_live(queue, __func__);
    if (!status)
        queue_set_paused(queue, false);
    return status;
}

struct milestone {
    covey_queue *queue;
    uint64_t order;
};

static bool is_passed(void *context)
{
    const struct milestone *milestone = context;
    covey_queue *queue = milestone->queue;
    if (!queue_owes(queue, milestone->order))
        return true;
    if (atomic_load(&queue->wake_at) <= milestone->order)
        return false;
    queues_lock(queue->node);
    if (queue->wake_at > milestone->order)
        queue->wake_at = milestone->order;
    queues_unlock(queue->node);
    return !queue_owes(queue, milestone->order);
}

static covey_status check_wait(covey_queue *queue, const char *call)
{
    covey_status status = check_live(queue, call);
    if (!status && this_worker)
        return FAIL(COVEY_ERROR_STATE, "a kernel cannot wait in %s", call);
    return status;
}

static covey_status await(covey_queue *queue, const char *call)
{
    struct node *node = queue->node;
    struct milestone milestone = {queue, 0};
    struct vigil vigil = {.wait = {.kind = WAIT_FOR_TASKS,
                                   .call = call,
                                   .is_opener = runtime_is_opener(runtime_of_queue(queue)),
                                   .is_over = is_passed,
                                   .context = &milestone}};
    queues_lock(node);
    milestone.order = queue_newest(queue);
    memcpy(vigil.needs, queue->needs, sizeof vigil.needs);
    queues_unlock(node);
    vigil.needs[queue->slot] = milestone.order;
    vigil_keep(node, &vigil);
    if (vigil.wait.has_given_up)
        return FAIL(COVEY_ERROR_STATE, "%s would never return: %s", call, covey_error());
    return COVEY_OK;
}

static covey_status take_failure(covey_queue *queue)
{
    struct failure failure = failure_take(&queue->failures);
    if (!failure.status)
        return COVEY_OK;
    /* Once the ranks are found to disagree, tasks fail for want of their inputs. */
    covey_status verdict = stall_status(&runtime_of_queue(queue)->cluster);
    return verdict ? verdict
                   : (covey_status)FAIL(COVEY_ERROR_TASK, "in queue \"%.64s\", %s", queue->name,
                                        failure.message);
}

covey_status covey_queue_wait(covey_queue *queue)
{
    covey_status status = check_wait(queue, __func__);
    if (!status)
        status = await(queue, __func__);
    return status ? status : take_failure(queue);
}

covey_status covey_queue_destroy(covey_queue *queue)
{
    if (!queue)
        return COVEY_OK;
    covey_status status = check_wait(queue, __func__);
    /* Its tasks may submit more, or suspend it. */
    for (bool is_empty = false; !status && !is_empty; is_empty = !atomic_load(&queue->pending)) {
        queue_set_paused(queue, false);
        status = await(queue, __func__);
    }
    if (status)
        return status;
    status = take_failure(queue);
    queue_vacate(queue, runtime_is_opener(runtime_of_queue(queue)));
    return status;
}

covey_status covey_queue_launch(covey_queue *queue, covey_function *function, const void *args,
                                size_t args_size)
{
    covey_status status = check_live(queue, __func__);
    if (status)
        return status;
    if (!function || (args_size && !args))
        return FAIL_NULL(function ? "args" : "function");
    if (!queue->stream)
        return FAIL(COVEY_ERROR_ARGUMENT, "covey_queue_launch: queue \"%.64s\" has no `stream`",
                    queue->name);
    struct node *node = queue->node;
    covey_task task =
        COVEY_TASK(node->launch_kernel, .args = args, .args_size = args_size, .queue = queue);
    seat_make_room_in(queue, runtime_is_opener(runtime_of_queue(queue)));
    spin_lock(&node->submission);
    struct job *job =
        args_size <= LARGEST_TASK_PART ? task_create(node, &task, memory_bit(queue->device)) : NULL;
    if (job) {
        job->membership->launch = function;
        job->step = queue_offer;
        task_submit(job);
    }
    spin_unlock(&node->submission);
    return job ? COVEY_OK
               : (covey_status)FAIL(COVEY_ERROR_MEMORY, "no memory for a launch with %zu bytes",
                                    args_size);
}

covey_status covey_queue_query(const covey_queue *queue, covey_queue_info *info)
{
    covey_status status = info ? check_live(queue, __func__) : FAIL_NULL("info");
    if (status)
        return status;
    queues_lock(queue->node);
    covey_queue_info all = queue->counts;
    all.is_suspended = queue_is_suspended(queue);
    all.pending = atomic_load(&queue->pending);
    all.in_flight = queue->in_flight;
    queues_unlock(queue->node);
    return write_result(info, &all, sizeof all, "covey_queue_info");
}
