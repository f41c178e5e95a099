/* Finds the node policy that the settings name: the program's, a library's or a built-in one. */
#include "policies/policies.h"
#include "runtime.h"

#include <dlfcn.h>
#include <string.h>

#define EXPORTED_SYMBOL "covey_exported_policy"

static const covey_policy *const built_in[] = {&policy_eager,   &policy_priority, &policy_steal,
                                               &policy_dmda,    &policy_dmdap,    &policy_dmdas,
                                               &policy_affinity};
enum { BUILT_IN = sizeof built_in / sizeof(covey_policy *) };

static const char *missing_field(const covey_policy *policy)
{
    if (!policy->name || !policy->name[0])
        return "name";
    if (!policy->open || !policy->close)
        return policy->open ? "close" : "open";
    if (!policy->push || !policy->pop)
        return policy->push ? "pop" : "push";
    return NULL;
}

static covey_status check_policy(const covey_policy *policy)
{
    covey_policy copy;
    if (!policy)
        return FAIL(COVEY_ERROR_ARGUMENT, "it is NULL");
    if (policy->size < sizeof copy)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "covey_policy.size is %zu: set it to sizeof(covey_policy)", policy->size);
    covey_status status = read_options(&copy, sizeof copy, policy, "covey_policy");
    if (status)
        return status;
    if (missing_field(policy))
        return FAIL(COVEY_ERROR_ARGUMENT, "it has no %s", missing_field(policy));
    if (strpbrk(policy->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ \t") || strcmp(policy->name, "auto") == 0)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "its name \"%.64s\" must be one word in lower case, other than auto",
                    policy->name);
    return COVEY_OK;
}

static covey_status check_programs(const covey_options *options)
{
    for (size_t i = 0; i < options->policy_count; i++) {
        covey_status status = check_policy(options->policies ? options->policies[i] : NULL);
        if (status)
            return FAIL(status, "covey_options.policies[%zu]: %s", i, covey_error());
    }
    return COVEY_OK;
}

/* The library stays mapped for the life of the process, so nothing need be kept for close. */
static covey_status load(const char *path, const covey_policy **policy)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return FAIL(COVEY_ERROR_SETTING, "%s%s", dlerror(),
                    strchr(path, '/') ? "" : "; write ./ before a file in the working folder");
    const covey_policy *const *exported = dlsym(library, EXPORTED_SYMBOL);
    dlclose(library);
    if (!exported)
        return FAIL(COVEY_ERROR_SETTING, "%s offers no policy: add COVEY_EXPORT_POLICY", path);
    if (check_policy(*exported))
        return FAIL(COVEY_ERROR_SETTING, "the policy in %s is unusable: %s", path, covey_error());
    *policy = *exported;
    return COVEY_OK;
}

static covey_status load_if_named(const covey_runtime *runtime, const covey_policy **policy)
{
    const struct setting_value *path = settings_value(&runtime->settings, "policy.library");
    if (path->text[0] && load(path->text, policy))
        return FAIL(COVEY_ERROR_SETTING, "policy.library (from %s, on rank %d): %s", path->origin,
                    runtime->cluster.rank, covey_error());
    return COVEY_OK;
}

/* The first setting that replaces or bounds a stage, or NULL. */
static const char *changed_stage(const struct settings *settings)
{
    static const char *const names[] = {"policy.window",    "policy.mapper",
                                        "policy.queue",     "policy.implementation",
                                        "policy.cpu_tasks", "policy.gpu_tasks"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(settings_value(settings, names[i])->text, "auto") != 0)
            return names[i];
    return settings->policy.queue_time ? "policy.queue_time" : NULL;
}

/* Among equal workers, models have nothing to decide. */
static const covey_policy *automatic(const covey_runtime *runtime)
{
    bool needs_stages = runtime->placement.device_count || changed_stage(&runtime->settings);
    return needs_stages ? &policy_dmdap : &policy_steal;
}

static covey_status find(const covey_runtime *runtime, const covey_options *options,
                         const covey_policy *loaded, const covey_policy **policy)
{
    const char *name = runtime->settings.node.policy;
    if (strcmp(name, "auto") == 0) {
        *policy = loaded ? loaded : automatic(runtime);
        return COVEY_OK;
    }
    char names[MESSAGE_CAPACITY / 2] = "auto";
    size_t own = options->policy_count;
    for (size_t i = 0; i <= own + BUILT_IN; i++) {
        *policy = i < own ? options->policies[i] : i == own ? loaded : built_in[i - own - 1];
        if (!*policy)
            continue;
        if (strcmp((*policy)->name, name) == 0)
            return COVEY_OK;
        snprintf(names + strlen(names), sizeof names - strlen(names), ", %s", (*policy)->name);
    }
    return settings_refuse_name(&runtime->settings, "node.policy", runtime->cluster.rank, names);
}

covey_status choose_policy(covey_runtime *runtime, const covey_options *options,
                           const covey_policy **policy)
{
    const covey_policy *loaded = NULL;
    covey_status status = check_programs(options);
    if (!status)
        status = load_if_named(runtime, &loaded);
    if (!status)
        status = find(runtime, options, loaded, policy);
    if (status)
        return status;
    const char *stage = changed_stage(&runtime->settings);
    if (stage && *policy == &policy_steal)
        return FAIL(COVEY_ERROR_SETTING, "%s is set (from %s, on rank %d), but steal has no stages",
                    stage, settings_value(&runtime->settings, stage)->origin,
                    runtime->cluster.rank);
    return settings_declare_custom(&runtime->settings, (*policy)->name, (*policy)->settings);
}
