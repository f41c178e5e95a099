/* Looks at a task's fields, uses and events, and changes nothing. */
#include "submit_check.h"
#include "event.h"
#include "expansion.h"

covey_status submit_read_home(const covey_runtime *runtime, int field, const char *type, int *home)
{
    if (!field)
        return COVEY_OK;
    if (field < COVEY_RANK(0) / 2)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s.home is a plain %d: write COVEY_RANK(%d)", type,
                    field, field);
    int rank = field - COVEY_RANK(0);
    if (rank < 0 || rank >= runtime->cluster.rank_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s.home is COVEY_RANK(%d), but there are %d ranks", type,
                    rank, runtime->cluster.rank_count);
    *home = rank;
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
    if (task->gpu < 0 || (task->gpu && task->kind == COVEY_KIND_CPU))
        return REFUSE(task, "`gpu` must be zero or, unless `kind` is CPU, COVEY_GPU(index)");
    if (task->context && !context_is_of(task->context, &runtime->node))
        return REFUSE(task, "its context has been destroyed, or belongs to another runtime");
    if (task->queue && (task->queue->node != &runtime->node || !atomic_load(&task->queue->is_live)))
        return REFUSE(task, "its queue has been destroyed, or belongs to another runtime");
    return COVEY_OK;
}

static const char *estrangement(const covey_handle *handle)
{
    return handle->cluster ? "belongs to another runtime" : "has been destroyed";
}

static covey_status check_special_use(const covey_task *task, size_t index)
{
    const covey_use *use = &task->uses[index];
    if (use->mode == COVEY_MODE_SCRATCH)
        return COVEY_OK;
    if (use->mode != COVEY_MODE_REDUCE && !mode_is_plain(use->mode))
        return REFUSE(task, "the mode of use %zu is %d, not a covey_mode", index, (int)use->mode);
    if (use->mode == COVEY_MODE_REDUCE && !use->handle->reducer.combine &&
        use->handle->scope != SCOPE_PLACEHOLDER)
        return REFUSE(task, "it reduces into %s, which has no `combine` kernel",
                      label_describe(use->handle->label).text);
    return handle_check_whole(use->handle);
}

static enum pull pull_of(covey_mode mode)
{
    if (mode & COVEY_MODE_WRITE)
        return PULL_WRITE;
    return mode == COVEY_MODE_READ ? PULL_READ : PULL_WEAK;
}

static void survey_handle(struct survey *survey, const covey_handle *handle, enum pull pull)
{
    if (pull > survey->pull) {
        survey->home = handle->owner;
        survey->pull = pull;
    }
    survey->is_shared |= handle->scope == SCOPE_SHARED;
    survey->has_placeholder |= handle->scope == SCOPE_PLACEHOLDER;
}

static covey_status survey_uses(const covey_runtime *runtime, const covey_task *task,
                                struct survey *survey)
{
    for (size_t i = 0; i < task->use_count; i++) {
        const covey_use *use = &task->uses[i];
        const covey_handle *handle = use->handle;
        if (!handle)
            return REFUSE(task, "the handle of use %zu is NULL", i);
        if (handle->cluster != &runtime->cluster)
            return REFUSE(task, "the handle of use %zu %s", i, estrangement(handle));
        if (handle->owner == COVEY_NO_RANK)
            return REFUSE(task, "use %zu is covey_each, which only covey_submit_each takes", i);
        bool is_special = !mode_is_plain(use->mode) || handle->reducer.combine || handle->is_split;
        covey_status status = is_special ? check_special_use(task, i) : COVEY_OK;
        if (status)
            return status;
        survey->is_expanded |= is_special;
        if (use->mode != COVEY_MODE_SCRATCH)
            survey_handle(survey, handle, pull_of(use->mode));
    }
    return COVEY_OK;
}

static covey_status survey_events(const covey_runtime *runtime, const covey_task *task,
                                  struct survey *survey)
{
    survey->is_expanded = true;
    if (task->after_count && (!task->after || task->after_count > LARGEST_TASK_PART))
        return REFUSE(task, "`after` does not hold %zu events", task->after_count);
    for (size_t i = 0; i < task->after_count; i++) {
        const covey_event *event = task->after[i];
        if (event && event->handle.cluster != &runtime->cluster)
            return REFUSE(task, "event %zu %s", i, estrangement(&event->handle));
        if (event && event->handle.scope == SCOPE_SHARED)
            survey_handle(survey, &event->handle, PULL_WEAK);
    }
    return COVEY_OK;
}

static covey_status check_private_uses(const covey_task *task, int home, int rank)
{
    for (size_t i = 0; i < task->use_count; i++) {
        const covey_handle *handle = task->uses[i].handle;
        if (handle->scope != SCOPE_SHARED && handle->owner != home &&
            task->uses[i].mode != COVEY_MODE_SCRATCH)
            return REFUSE(task,
                          "use %zu is a private handle of rank %d, but its home is rank %d (for "
                          "the home's own, pass covey_placeholder)",
                          i, handle->owner, home);
        if (handle->scope == SCOPE_PLACEHOLDER && home == rank)
            return REFUSE(task, "use %zu is a placeholder, but this rank is its home", i);
    }
    for (size_t i = 0; home != rank && i < task->after_count; i++)
        if (task->after[i] && task->after[i]->handle.scope == SCOPE_PRIVATE)
            return REFUSE(task,
                          "event %zu is of a private task of rank %d, but its home is rank %d", i,
                          rank, home);
    return COVEY_OK;
}

covey_status submit_check(const covey_runtime *runtime, const covey_task *task,
                          struct survey *survey)
{
    int rank = runtime->cluster.rank;
    *survey = (struct survey){.home = rank};
    covey_status status = check_fields(runtime, task);
    if (!status)
        status = survey_uses(runtime, task, survey);
    if (!status && (task->after_count || task->event || task->callback))
        status = survey_events(runtime, task, survey);
    if (!status && task->home)
        status = submit_read_home(runtime, task->home, "covey_task", &survey->home);
    if (!status && (survey->home != rank || survey->has_placeholder || survey->is_expanded))
        status = check_private_uses(task, survey->home, rank);
    return status;
}
