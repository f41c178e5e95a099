/* The program's calls on contexts. */
#include "runtime.h"

#define FAIL_IN(status, runtime, name)                                                             \
    FAIL(status, "context \"%.64s\" on rank %d: %s", name, (runtime)->cluster.rank, covey_error())

static covey_runtime *runtime_of_context(const covey_context *context)
{
    return CONTAINER(context->node, covey_runtime, node);
}

static covey_status check(const covey_context *context, const char *call)
{
    if (!context)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: context is NULL", call);
    return atomic_load(&context->is_destroyed) ? FAIL_DESTROYED(call, "context")
                                               : runtime_check(runtime_of_context(context), call);
}

covey_status covey_context_create(covey_runtime *runtime, const covey_context_spec *spec,
                                  covey_context **context)
{
    covey_status status = runtime_check_with(runtime, context, "context", __func__);
    if (status)
        return status;
    covey_context_spec own;
    status = read_options(&own, sizeof own, spec, "covey_context_spec");
    if (status)
        return status;
    if (!own.name || !own.name[0])
        return FAIL(COVEY_ERROR_ARGUMENT, "a context needs a name");
    const covey_policy *policy = runtime->node.config.policy;
    if (own.parent && !context_is_of(own.parent, &runtime->node))
        status = FAIL(COVEY_ERROR_ARGUMENT,
                      "its parent has been destroyed, or belongs to another runtime");
    if (!status && own.policy)
        status = policy_named(runtime, own.policy, &policy);
    if (!status)
        status = context_create(&runtime->node, &own, policy, context);
    return status ? FAIL_IN(status, runtime, own.name) : COVEY_OK;
}

covey_status covey_context_update(covey_context *context, const covey_context_spec *spec)
{
    covey_status status = spec ? check(context, __func__) : FAIL_NULL("spec");
    if (status)
        return status;
    covey_context_spec own;
    status = read_options(&own, sizeof own, spec, "covey_context_spec");
    if (!status && (own.name || own.parent || own.policy))
        status =
            FAIL(COVEY_ERROR_ARGUMENT, "only its `cpus`, `gpus`, `streams` and `sms` can change");
    if (!status)
        status = context_resize(context, &own);
    return status ? FAIL_IN(status, runtime_of_context(context), context->name) : COVEY_OK;
}

covey_status covey_context_destroy(covey_context *context)
{
    covey_status status = context ? check(context, __func__) : COVEY_OK;
    if (status || !context)
        return status;
    status = context_destroy(context);
    return status ? FAIL_IN(status, runtime_of_context(context), context->name) : COVEY_OK;
}

covey_context *covey_context_find(covey_runtime *runtime, const char *name)
{
    return runtime_is_open(runtime) && name ? context_find(&runtime->node, name) : NULL;
}

covey_status covey_context_set_default(covey_runtime *runtime, covey_context *context)
{
    covey_status status = runtime_check(runtime, __func__);
    if (status)
        return status;
    if (context && !context_is_of(context, &runtime->node))
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "context \"%.64s\" has been destroyed, or belongs to another runtime",
                    context->name);
    spin_lock(&runtime->node.submission);
    runtime->node.contexts.usual = context;
    spin_unlock(&runtime->node.submission);
    return COVEY_OK;
}

covey_status covey_context_query(const covey_context *context, covey_context_info *info)
{
    covey_status status = info ? check(context, __func__) : FAIL_NULL("info");
    if (status)
        return status;
    covey_context_info all = context_read(context);
    return write_result(info, &all, sizeof all, "covey_context_info");
}
