/* Resizes and rebinds a handle by giving it a new data. Earlier tasks keep the old one. */
#include "node/chore.h"
#include "runtime.h"

static covey_status read_config(const covey_handle *handle, const covey_handle_spec *spec,
                                const char *call, struct handle_config *config)
{
    const covey_runtime *runtime = runtime_of(handle);
    covey_handle_spec own;
    if (!spec)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: spec is NULL", call);
    covey_status status = read_options(&own, sizeof own, spec, "covey_handle_spec");
    if (status)
        return status;
    if (own.name || own.is_shared || own.key || own.owner || own.combine || own.identity ||
        own.is_counted || (own.element_size && own.element_size != handle->shape.element_size))
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "%s changes only the rows, the columns and the buffer of %s", call,
                    label_describe(handle->label).text);
    *config =
        (struct handle_config){.shape = handle->shape,
                               .label = handle->label,
                               .origin = {own.ptr, own.stride ? own.stride : own.rows, own.memory}};
    config->shape.rows = own.rows;
    config->shape.columns = own.columns ? own.columns : 1;
    status = handle_check_config(runtime, config);
    if (!status && own.ptr && handle->owner == runtime->cluster.rank)
        status = node_check_memory(&runtime->node, own.memory, "covey_handle_spec.memory");
    return status;
}

static bool is_in(struct data *data, const void *ptr)
{
    return data->user_memory != NO_MEMORY && data_replica(data, data->user_memory)->ptr == ptr;
}

/* Under the submission lock, with the footprints reserved. Replaces `old` by the result. */
static struct data *replace(struct data *old, const struct handle_config *config, bool keeps_value)
{
    struct data *data = data_create_empty(old->node, config->shape, config->label);
    bool is_in_place = is_in(old, config->origin.ptr);
    if (config->origin.ptr)
        data_adopt(data, &config->origin);
    if (is_in_place && keeps_value) {
        /* The columns may shift within the buffer, so the value waits outside it. */
        struct data *outside = data_create_empty(old->node, config->shape, config->label);
        chore_resize(outside, old);
        data_drop_before(old, data);
        chore_resize(data, outside);
        data_drop(outside);
        return data;
    }
    if (keeps_value)
        chore_resize(data, old);
    else if (!config->origin.ptr)
        chore_clear(data);
    data_drop_before(old, is_in_place ? data : NULL);
    return data;
}

static covey_status reshape(covey_handle *handle, const covey_handle_spec *spec, const char *call,
                            bool keeps_value)
{
    struct handle_config config;
    covey_status status = handle_check_call(handle, call);
    if (!status)
        status = read_config(handle, spec, call, &config);
    if (status)
        return status;
    struct node *node = handle->cluster->node;
    bool has_memory = handle_begin_change(handle) &&
                      pool_reserve(&node->pool, 3 * (data_footprint(node) + chore_footprint()));
    if (has_memory) {
        handle->shape = config.shape;
        handle_advance(handle, signature_of_call(call), handle->owner);
    }
    if (has_memory && handle->data)
        handle->data = replace(handle->data, &config, keeps_value);
    handle_end_change(runtime_of(handle));
    return has_memory ? COVEY_OK
                      : FAIL(COVEY_ERROR_MEMORY, "%s: no memory for %s", call,
                             label_describe(handle->label).text);
}

covey_status covey_handle_resize(covey_handle *handle, const covey_handle_spec *spec)
{
    return reshape(handle, spec, __func__, true);
}

covey_status covey_handle_rebind(covey_handle *handle, const covey_handle_spec *spec)
{
    return reshape(handle, spec, __func__, false);
}
