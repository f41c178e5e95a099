/* Submits this rank's part of a task. */
#include "cluster/route.h"
#include "expansion.h"
#include "node/task.h"
#include "submit_check.h"

static covey_status lack_memory(const covey_task *task)
{
    return FAIL(COVEY_ERROR_MEMORY, "no memory for a task of kernel \"%.100s\"",
                task->kernel->name);
}

/* Sets `ready` if the task is for the caller to start. */
static bool route_private(struct node *node, const covey_task *task, uint32_t memories,
                          struct job **ready)
{
    struct job *job = task_create(node, task, memories);
    if (!job)
        return false;
    route_locally(task->uses, job);
    *ready = task_enqueue(job) ? job : NULL;
    return true;
}

/* The other ranks go ahead, so a task that its home cannot run fails at the wait, not here. */
static bool route_task(struct cluster *cluster, const covey_task *task, int home)
{
    struct node *node = cluster->node;
    struct route route = {.cluster = cluster,
                          .signature = signature_of_task(task),
                          .home = home,
                          .uses = task->uses,
                          .use_count = task->use_count};
    bool is_home = home == cluster->rank;
    if (!route_reserve(&route))
        return false;
    struct job *job = is_home ? task_create(node, task, task_memories(node, task)) : NULL;
    if (is_home && !job)
        return false;
    route_inputs(&route, job);
    if (job)
        task_submit(job);
    route_outputs(&route);
    return true;
}

static covey_status route_expanded(covey_runtime *runtime, const covey_task *task,
                                   const struct survey *survey)
{
    const covey_handle *repeated = expansion_find_repeat(task);
    if (repeated)
        return REFUSE(task, "it reduces into %s, so it cannot use it again",
                      label_describe(repeated->label).text);
    struct expansion expansion = {
        .runtime = runtime, .task = *task, .home = survey->home, .is_shared = survey->is_shared};
    bool is_routed =
        expansion_begin(&expansion) && route_task(&runtime->cluster, &expansion.task, survey->home);
    expansion_end(&expansion, is_routed);
    return is_routed ? COVEY_OK : lack_memory(task);
}

static void begin_routing(struct node *node, const covey_task *task)
{
    spin_lock(&node->submission);
    if (task->queue)
        node->queues.submitter = task->queue;
}

static void end_routing(struct node *node, const covey_task *task)
{
    if (task->queue)
        node->queues.submitter = NULL;
    spin_unlock(&node->submission);
}

static covey_status submit_private(covey_runtime *runtime, const covey_task *task,
                                   const struct survey *survey)
{
    struct node *node = &runtime->node;
    uint32_t memories = task_memories(node, task);
    if (!memories)
        return REFUSE(task, "%s", covey_error());
    if (node_is_balanced(node) && !this_worker && !runtime_is_opener(runtime))
        seat_note_other_thread(&node->seat);
    if (task->queue)
        seat_make_room_in(task->queue, runtime_is_opener(runtime));
    else if (node_is_window_full(node))
        seat_make_room(node, runtime_is_opener(runtime));
    covey_status status = COVEY_OK;
    struct job *ready = NULL;
    begin_routing(node, task);
    if (survey->is_expanded)
        status = route_expanded(runtime, task, survey);
    else if (!route_private(node, task, memories, &ready))
        status = lack_memory(task);
    end_routing(node, task);
    if (ready && !seat_run_tiny_task(ready))
        job_wake(ready);
    return status;
}

static covey_status submit_shared(covey_runtime *runtime, const covey_task *task,
                                  const struct survey *survey)
{
    struct node *node = &runtime->node;
    covey_status status = runtime_check_opener(runtime, "a task with a shared handle");
    if (status)
        return status;
    if (task->queue)
        seat_make_room_in(task->queue, true);
    /* Its transfers are in no queue. */
    if (node_is_window_full(node))
        seat_make_room(node, true);
    status = stall_status(&runtime->cluster);
    if (status)
        return status;
    begin_routing(node, task);
    if (survey->is_expanded)
        status = route_expanded(runtime, task, survey);
    else if (!route_task(&runtime->cluster, task, survey->home))
        status = lack_memory(task);
    if (!status && runtime->cluster.rank_count > 1)
        journal_witness(&runtime->cluster.journal, task, survey->home);
    end_routing(node, task);
    cluster_send_ready(&runtime->cluster);
    return status;
}

static covey_status submit(covey_runtime *runtime, const covey_task *task)
{
    struct survey survey;
    covey_status status = submit_check(runtime, task, &survey);
    if (status)
        return status;
    if (survey.is_shared)
        return submit_shared(runtime, task, &survey);
    if (survey.home == runtime->cluster.rank)
        return submit_private(runtime, task, &survey);
    if (task->event)
        *task->event = NULL;
    return COVEY_OK;
}

covey_status covey_submit(covey_runtime *runtime, const covey_task *task)
{
    covey_status status = runtime_check_with(runtime, task, "task", __func__);
    if (status)
        return status;
    if (task->size == sizeof *task)
        return submit(runtime, task);
    covey_task converted;
    status = read_options(&converted, sizeof converted, task, "covey_task");
    return status ? status : submit(runtime, &converted);
}
