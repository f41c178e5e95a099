/* Checks a task, finds its home, and submits this rank's part of it. */
#include "cluster/migration/migration.h"
#include "cluster/route.h"
#include "node/task.h"
#include "runtime.h"

/* Far more than memory holds, and small enough that sizes computed from it cannot overflow. */
#define LARGEST_TASK_PART ((size_t)1 << 40)

#define REFUSE(task, ...)                                                                          \
    (set_error(__VA_ARGS__), FAIL(COVEY_ERROR_ARGUMENT, "a task of kernel \"%.100s\": %s",         \
                                  (task)->kernel->name, covey_error()))

covey_status submit_read_home(const covey_runtime *runtime, int field, const char *type, int *home)
{
    if (field < 0 || field > runtime->cluster.rank_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s.home is COVEY_RANK(%d), but there are %d ranks", type,
                    field - 1, runtime->cluster.rank_count);
    if (field)
        *home = field - 1;
    return COVEY_OK;
}

static covey_status check_fields(const covey_runtime *runtime, const covey_task *task)
{
    if (!task->kernel)
        return FAIL(COVEY_ERROR_ARGUMENT, "covey_task.kernel is NULL");
    if (task->kernel->node != &runtime->node)
        return REFUSE(task, "the kernel belongs to another runtime");
    if (task->use_count && (!task->uses || task->use_count > LARGEST_TASK_PART))
        return REFUSE(task, "`uses` does not hold %zu uses", task->use_count);
    if (task->args_size && (!task->args || task->args_size > LARGEST_TASK_PART))
        return REFUSE(task, "`args` does not hold %zu bytes", task->args_size);
    if ((unsigned)task->kind > COVEY_KIND_GPU)
        return REFUSE(task, "%d is not a covey_kind", (int)task->kind);
    if (task->device < 0 || (task->device && task->kind == COVEY_KIND_CPU))
        return REFUSE(task, "`device` must be zero or, unless `kind` is CPU, COVEY_GPU(index)");
    return COVEY_OK;
}

struct survey {
    int home;
    bool is_shared;
    bool has_placeholder;
};

static covey_status survey_uses(const covey_runtime *runtime, const covey_task *task,
                                struct survey *survey)
{
    bool has_output = false;
    for (size_t i = 0; i < task->use_count; i++) {
        const covey_use *use = &task->uses[i];
        if (!use->handle)
            return REFUSE(task, "the handle of use %zu is NULL", i);
        if (use->handle->cluster != &runtime->cluster)
            return REFUSE(task, "the handle of use %zu belongs to another runtime", i);
        if (use->mode < COVEY_MODE_READ || use->mode > COVEY_MODE_UPDATE)
            return REFUSE(task, "the mode of use %zu is %d, not a covey_mode", i, (int)use->mode);
        if (i == 0 || (!has_output && (use->mode & COVEY_MODE_WRITE)))
            survey->home = use->handle->owner;
        has_output |= (use->mode & COVEY_MODE_WRITE) != 0;
        survey->is_shared |= use->handle->scope == SCOPE_SHARED;
        survey->has_placeholder |= use->handle->scope == SCOPE_PLACEHOLDER;
    }
    return submit_read_home(runtime, task->home, "covey_task", &survey->home);
}

static covey_status check_private_uses(const covey_task *task, int home, int rank)
{
    for (size_t i = 0; i < task->use_count; i++) {
        const covey_handle *handle = task->uses[i].handle;
        if (handle->scope != SCOPE_SHARED && handle->owner != home)
            return REFUSE(task,
                          "use %zu is a private handle of rank %d, but its home is rank %d (for "
                          "the home's own, pass covey_placeholder)",
                          i, handle->owner, home);
        if (handle->scope == SCOPE_PLACEHOLDER && home == rank)
            return REFUSE(task, "use %zu is a placeholder, but this rank is its home", i);
    }
    return COVEY_OK;
}

static covey_status lack_memory(const covey_task *task)
{
    return FAIL(COVEY_ERROR_MEMORY, "no memory for a task of kernel \"%.100s\"",
                task->kernel->name);
}

static covey_status submit_private(covey_runtime *runtime, const covey_task *task)
{
    struct node *node = &runtime->node;
    uint32_t memories = task_memories(node, task);
    if (!memories)
        return REFUSE(task, "%s", covey_error());
    if (node_is_balanced(node) && !this_worker && !runtime_is_opener(runtime))
        seat_note_other_thread(&node->seat);
    if (node_is_window_full(node))
        seat_make_room(node, runtime_is_opener(runtime));
    spin_lock(&node->submission);
    struct job *job = task_create(node, task, memories);
    if (job) {
        route_locally(task->uses, job);
        task_submit(job);
    }
    spin_unlock(&node->submission);
    return job ? COVEY_OK : lack_memory(task);
}

/* The other ranks go ahead, so a task that its home cannot run fails at the wait instead of here.
 */
static bool route_task(struct node *node, struct route *route, const covey_task *task)
{
    bool is_home = route->home == route->cluster->rank;
    if (!route_reserve(route))
        return false;
    struct job *job = is_home ? task_create(node, task, task_memories(node, task)) : NULL;
    if (is_home && !job)
        return false;
    route_inputs(route, job);
    if (job)
        task_submit(job);
    route_outputs(route);
    return true;
}

static covey_status submit_shared(covey_runtime *runtime, const covey_task *task, int home)
{
    struct node *node = &runtime->node;
    covey_status status = runtime_check_opener(runtime, "a task with a shared handle");
    if (status)
        return status;
    if (node_is_window_full(node))
        seat_make_room(node, true);
    struct route route = {.cluster = &runtime->cluster,
                          .kernel = task->kernel->hash,
                          .home = home,
                          .uses = task->uses,
                          .use_count = task->use_count};
    spin_lock(&node->submission);
    bool is_routed = route_task(node, &route, task);
    spin_unlock(&node->submission);
    if (!is_routed)
        return lack_memory(task);
    cluster_send_ready(&runtime->cluster);
    return COVEY_OK;
}

static covey_status submit(covey_runtime *runtime, const covey_task *task)
{
    int rank = runtime->cluster.rank;
    struct survey survey = {.home = rank};
    covey_status status = check_fields(runtime, task);
    if (!status)
        status = survey_uses(runtime, task, &survey);
    if (!status && (survey.home != rank || survey.has_placeholder))
        status = check_private_uses(task, survey.home, rank);
    if (status)
        return status;
    if (survey.is_shared)
        return submit_shared(runtime, task, survey.home);
    return survey.home == rank ? submit_private(runtime, task) : COVEY_OK;
}

covey_status covey_submit(covey_runtime *runtime, const covey_task *task)
{
    if (!runtime || !task)
        return FAIL_NULL(runtime ? "task" : "runtime");
    if (task->size == sizeof *task)
        return submit(runtime, task);
    covey_task converted;
    covey_status status = read_options(&converted, sizeof converted, task, "covey_task");
    return status ? status : submit(runtime, &converted);
}

covey_status covey_kernel_create(covey_runtime *runtime, const covey_kernel_spec *spec,
                                 covey_kernel **kernel)
{
    if (!runtime || !kernel)
        return FAIL_NULL(runtime ? "kernel" : "runtime");
    covey_kernel_spec own;
    covey_status status = read_options(&own, sizeof own, spec, "covey_kernel_spec");
    if (!status)
        status = kernel_create(&runtime->node, &own, kernel);
    if (!status)
        migration_add_kernel(runtime->cluster.migration, *kernel);
    return status;
}
