/* Reads the stages' settings. The runtime has checked each alone, but not how they go together. */
#include "policies/recipe.h"
#include "policies/mapper.h"

#include <math.h>
#include <string.h>

static bool is_set_to(const covey_scheduler *scheduler, const char *name, const char *word)
{
    return strcmp(covey_scheduler_setting(scheduler, name), word) == 0;
}

static enum order read_order(const covey_scheduler *scheduler, const char *name, enum order own)
{
    static const char *const words[] = {
        [BY_AGE] = "age", [BY_PRIORITY] = "priority", [BY_RESIDENCE] = "resident"};
    for (enum order order = BY_AGE; order <= BY_RESIDENCE; order++)
        if (is_set_to(scheduler, name, words[order]))
            return order;
    return own;
}

static const struct mapper *read_mapper(const covey_scheduler *scheduler, const struct mapper *own)
{
    if (is_set_to(scheduler, "policy.mapper", "finish"))
        return &mapper_finish;
    if (is_set_to(scheduler, "policy.mapper", "affinity"))
        return &mapper_affinity;
    return is_set_to(scheduler, "policy.mapper", "none") ? NULL : own;
}

static int read_bound(const covey_scheduler *scheduler, const char *name, int own)
{
    double tasks = covey_scheduler_number(scheduler, name);
    return isnan(tasks) ? own : (int)tasks;
}

static struct recipe apply_settings(struct recipe recipe, const covey_scheduler *scheduler)
{
    return (struct recipe){
        .window = read_order(scheduler, "policy.window", recipe.window),
        .mapper = read_mapper(scheduler, recipe.mapper),
        .queue = read_order(scheduler, "policy.queue", recipe.queue),
        .cpu_tasks = read_bound(scheduler, "policy.cpu_tasks", recipe.cpu_tasks),
        .gpu_tasks = read_bound(scheduler, "policy.gpu_tasks", recipe.gpu_tasks),
        .implementation = is_set_to(scheduler, "policy.implementation", "first") ? 1 : 0,
        .queue_seconds = covey_scheduler_number(scheduler, "policy.queue_time"),
        .search = (size_t)covey_scheduler_number(scheduler, "policy.search"),
        .transfer_weight = covey_scheduler_number(scheduler, "policy.transfer_weight"),
        .caution = covey_scheduler_number(scheduler, "policy.caution"),
        .kernels = covey_scheduler_setting(scheduler, "policy.kernels"),
        .spills = covey_scheduler_number(scheduler, "policy.spill") != 0};
}

#define WITHOUT_MAPPER(setting)                                                                    \
    setting " is set, but without a mapper there are no queues: set policy.mapper to finish or "   \
            "affinity"

/* A stage that the settings ask for must have an effect. NULL if they all do. */
static const char *idle_stage(const struct recipe *recipe, const covey_scheduler *scheduler)
{
    if (recipe->mapper) {
        if (recipe_is_bounded(recipe) || is_set_to(scheduler, "policy.window", "auto"))
            return NULL;
        return "policy.window is set, but no task waits there unless a queue is bounded: set "
               "policy.cpu_tasks, policy.gpu_tasks or policy.queue_time";
    }
    if (!is_set_to(scheduler, "policy.queue", "auto"))
        return WITHOUT_MAPPER("policy.queue");
    if (read_bound(scheduler, "policy.cpu_tasks", 0))
        return WITHOUT_MAPPER("policy.cpu_tasks");
    if (read_bound(scheduler, "policy.gpu_tasks", 0))
        return WITHOUT_MAPPER("policy.gpu_tasks");
    return recipe->queue_seconds > 0 ? WITHOUT_MAPPER("policy.queue_time") : NULL;
}

covey_status recipe_tune(struct recipe *recipe, covey_scheduler *scheduler)
{
    *recipe = apply_settings(*recipe, scheduler);
    const char *reason = idle_stage(recipe, scheduler);
    return reason ? covey_scheduler_refuse(scheduler, reason) : COVEY_OK;
}
