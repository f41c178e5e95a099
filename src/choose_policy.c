/* Finds the node policy that the settings name: the program's, a library's or a built-in one. */
#include "policies/policies.h"
#include "runtime.h"

#include <dlfcn.h>
#include <stdlib.h>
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

/* Adds a copy to the list, since a table from an earlier release may be shorter than this one's. */
static covey_status add_policy(covey_runtime *runtime, const covey_policy *given)
{
    covey_policy *policy = &runtime->policies[runtime->policy_count];
    if (!given)
        return FAIL(COVEY_ERROR_ARGUMENT, "it is NULL");
    covey_status status = read_options(policy, sizeof *policy, given, "covey_policy");
    if (status)
        return status;
    if (missing_field(policy))
        return FAIL(COVEY_ERROR_ARGUMENT, "it has no %s", missing_field(policy));
    if (strpbrk(policy->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ \t") || strcmp(policy->name, "auto") == 0)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "its name \"%.64s\" must be one word in lower case, other than auto",
                    policy->name);
    runtime->policy_count++;
    return COVEY_OK;
}

static covey_status add_programs(covey_runtime *runtime, const covey_options *options)
{
    for (size_t i = 0; i < options->policy_count; i++) {
        covey_status status = add_policy(runtime, options->policies ? options->policies[i] : NULL);
        if (status)
            return FAIL(status, "covey_options.policies[%zu]: %s", i, covey_error());
    }
    return COVEY_OK;
}

/* The library stays mapped for the life of the process, so nothing need be kept for close. */
static covey_status load(covey_runtime *runtime, const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return FAIL(COVEY_ERROR_SETTING, "%s%s", dlerror(),
                    strchr(path, '/') ? "" : "; write ./ before a file in the working folder");
    const covey_policy *const *exported = dlsym(library, EXPORTED_SYMBOL);
    dlclose(library);
    if (!exported)
        return FAIL(COVEY_ERROR_SETTING, "%s offers no policy: add COVEY_EXPORT_POLICY", path);
    if (add_policy(runtime, *exported))
        return FAIL(COVEY_ERROR_SETTING, "the policy in %s is unusable: %s", path, covey_error());
    return COVEY_OK;
}

static covey_status load_if_named(covey_runtime *runtime, const covey_policy **loaded)
{
    const struct setting_value *path = settings_value(&runtime->settings, "policy.library");
    if (!path->text[0])
        return COVEY_OK;
    if (load(runtime, path->text))
        return FAIL(COVEY_ERROR_SETTING, "policy.library (from %s, on rank %d): %s", path->origin,
                    runtime->cluster.rank, covey_error());
    *loaded = &runtime->policies[runtime->policy_count - 1];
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

static covey_status list_policies(covey_runtime *runtime, const covey_options *options,
                                  const covey_policy **loaded)
{
    runtime->policies = calloc(options->policy_count + 1 + BUILT_IN, sizeof(covey_policy));
    if (!runtime->policies)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for the list of policies");
    covey_status status = add_programs(runtime, options);
    if (!status)
        status = load_if_named(runtime, loaded);
    for (size_t i = 0; i < BUILT_IN; i++)
        runtime->policies[runtime->policy_count++] = *built_in[i];
    return status;
}

enum { NAMES_CAPACITY = MESSAGE_CAPACITY / 2 };

/* NULL if there is none, and then `names` lists those that there are. */
static const covey_policy *find(const covey_runtime *runtime, const char *name,
                                char names[NAMES_CAPACITY])
{
    snprintf(names, NAMES_CAPACITY, "auto");
    for (size_t i = 0; i < runtime->policy_count; i++) {
        const covey_policy *policy = &runtime->policies[i];
        if (strcmp(policy->name, name) == 0)
            return policy;
        snprintf(names + strlen(names), NAMES_CAPACITY - strlen(names), ", %s", policy->name);
    }
    return NULL;
}

covey_status policy_named(const covey_runtime *runtime, const char *name,
                          const covey_policy **policy)
{
    char names[NAMES_CAPACITY];
    *policy = strcmp(name, "auto") == 0 ? automatic(runtime) : find(runtime, name, names);
    return *policy ? COVEY_OK
                   : (covey_status)FAIL(COVEY_ERROR_ARGUMENT,
                                        "its policy must be one of %s, not \"%.64s\"", names, name);
}

static covey_status choose(const covey_runtime *runtime, const covey_policy *loaded,
                           const covey_policy **policy)
{
    const struct settings *settings = &runtime->settings;
    const char *name = settings->node.policy;
    char names[NAMES_CAPACITY];
    if (strcmp(name, "auto") == 0)
        *policy = loaded ? loaded : automatic(runtime);
    else
        *policy = find(runtime, name, names);
    if (!*policy) {
        settings_refuse_name(settings, "node.policy", runtime->cluster.rank, names);
        return COVEY_ERROR_SETTING;
    }
    const char *stage = changed_stage(settings);
    if (stage && (*policy)->open == policy_steal.open)
        return FAIL(COVEY_ERROR_SETTING, "%s is set (from %s, on rank %d), but steal has no stages",
                    stage, settings_value(settings, stage)->origin, runtime->cluster.rank);
    return COVEY_OK;
}

/* A context may take any of the policies later. Where their defaults differ, the rank's wins. */
static covey_status declare_settings(covey_runtime *runtime, const covey_policy *chosen)
{
    struct settings *settings = &runtime->settings;
    covey_status status = settings_declare_custom(settings, chosen->name, chosen->settings);
    for (size_t i = 0; !status && i < runtime->policy_count; i++)
        status = settings_declare_custom(settings, runtime->policies[i].name,
                                         runtime->policies[i].settings);
    return status ? status : settings_check_custom(settings, chosen->name);
}

covey_status choose_policy(covey_runtime *runtime, const covey_options *options,
                           const covey_policy **policy)
{
    const covey_policy *loaded = NULL;
    covey_status status = list_policies(runtime, options, &loaded);
    if (!status)
        status = choose(runtime, loaded, policy);
    return status ? status : declare_settings(runtime, *policy);
}
