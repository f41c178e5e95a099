/* The program's calls on contexts. */
#include "runtime.h"

#define FAIL_IN(status, runtime, name)                                                             \
    FAIL(status, "context \"%.64s\" on rank %d: %s", name, (runtime)->cluster.rank, covey_error())

static covey_runtime *runtime_of_context(const covey_context *context)
{
    return CONTAINER(context->node, covey_runtime, node);
}

covey_status covey_context_create(covey_runtime *runtime, const covey_context_spec *spec,
                                  covey_context **context)
{
    if (!runtime || !context)
        return FAIL_NULL(runtime ? "context" : "runtime");
    covey_context_spec own;
    covey_status status = read_options(&own, sizeof own, spec, "covey_context_spec");
    if (status)
        return status;
    if (!own.name || !own.name[0])
        return FAIL(COVEY_ERROR_ARGUMENT, "a context needs a name");
    const covey_policy *policy = runtime->node.config.policy;
    if (own.parent && own.parent->node != &runtime->node)
        status = FAIL(COVEY_ERROR_ARGUMENT, "its parent belongs to another runtime");
    if (!status && own.policy)
        status = policy_named(runtime, own.policy, &policy);
    if (!status)
        status = context_create(&runtime->node, &own, policy, context);
    return status ? FAIL_IN(status, runtime, own.name) : COVEY_OK;
}

covey_status covey_context_resize(covey_context *context, const covey_context_spec *spec)
{
    if (!context || !spec)
        return FAIL_NULL(context ? "spec" : "context");
    covey_context_spec own;
    covey_status status = read_options(&own, sizeof own, spec, "covey_context_spec");
    if (!status)
        status = context_resize(context, &own);
    return status ? FAIL_IN(status, runtime_of_context(context), context->name) : COVEY_OK;
}

covey_status covey_context_destroy(covey_context *context)
{
    covey_status status = context ? context_destroy(context) : COVEY_OK;
    return status ? FAIL_IN(status, runtime_of_context(context), context->name) : COVEY_OK;
}

covey_context *covey_context_find(covey_runtime *runtime, const char *name)
{
    return runtime && name ? context_find(&runtime->node, name) : NULL;
}

covey_status covey_context_set_default(covey_runtime *runtime, covey_context *context)
{
    if (!runtime)
        return FAIL_NULL("runtime");
    if (context && context->node != &runtime->node)
        return FAIL(COVEY_ERROR_ARGUMENT, "context \"%.64s\" belongs to another runtime",
                    context->name);
    spin_lock(&runtime->node.submission);
    runtime->node.contexts.usual = context;
    spin_unlock(&runtime->node.submission);
    return COVEY_OK;
}

covey_status covey_context_read(covey_context *context, covey_context_info *info)
{
    if (!context || !info)
        return FAIL_NULL(context ? "info" : "context");
    covey_context_info all = context_read(context);
    return write_result(info, &all, sizeof all, "covey_context_info");
}
