/* Handles that the program creates one by one. */
#include "base/graveyard.h"
#include "base/hash.h"
#include "cluster/reduction.h"
#include "node/kernel.h"
#include "runtime.h"

#include <stdlib.h>

struct single {
    covey_handle handle;
    struct list link;
    uint64_t key;
};

static covey_status check_shape(struct shape shape, size_t stride, struct label label)
{
    size_t bytes;
    if (stride < shape.rows)
        return FAIL(COVEY_ERROR_ARGUMENT, "the stride of %s is %zu, less than its %zu rows",
                    label_describe(label).text, stride, shape.rows);
    if (__builtin_mul_overflow(stride, shape.columns, &bytes) ||
        __builtin_mul_overflow(bytes, shape.element_size, &bytes) || bytes > PTRDIFF_MAX)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s is too large: %zu by %zu elements of %zu bytes",
                    label_describe(label).text, stride, shape.columns, shape.element_size);
    return COVEY_OK;
}

covey_status handle_check_config(const covey_runtime *runtime, const struct handle_config *config)
{
    const struct reducer *reducer = &config->reducer;
    const char *fault = NULL;
    if (config->shape.form == FORM_COUNTED && (config->shape.columns != 1 || config->origin.ptr))
        fault = "is counted, so it must be one column in Covey's memory";
    else if (reducer->identity && !reducer->combine)
        fault = "has an `identity` but no `combine`";
    else if ((reducer->combine && reducer->combine->node != &runtime->node) ||
             (reducer->identity && reducer->identity->node != &runtime->node))
        fault = "names a kernel of another runtime";
    if (fault)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s %s", label_describe(config->label).text, fault);
    return check_shape(config->shape, config->origin.stride, config->label);
}

covey_status handle_check_whole(const covey_handle *handle)
{
    if (!handle->is_split)
        return COVEY_OK;
    return FAIL(COVEY_ERROR_STATE, "%s is split: join or destroy its pieces first",
                label_describe(handle->label).text);
}

covey_status handle_check(const covey_handle *handle, const char *call)
{
    if (!handle)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: handle is NULL", call);
    return handle->cluster ? runtime_check(runtime_of(handle), call)
                           : FAIL_DESTROYED(call, "handle");
}

covey_status handle_check_call(const covey_handle *handle, const char *call)
{
    covey_status status = handle_check(handle, call);
    if (status)
        return status;
    if (handle->scope == SCOPE_PLACEHOLDER)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: the handle is a placeholder or a covey_each", call);
    status = handle_check_whole(handle);
    return status || handle->scope == SCOPE_PRIVATE
               ? status
               : runtime_check_opener(runtime_of(handle), call);
}

bool handle_begin_change(covey_handle *handle)
{
    struct node *node = handle->cluster->node;
    if (node_is_window_full(node))
        seat_make_room(node, runtime_is_opener(runtime_of(handle)));
    spin_lock(&node->submission);
    return reduction_close(handle) && pool_reserve(&node->pool, data_footprint(node));
}

void handle_end_change(covey_runtime *runtime)
{
    spin_unlock(&runtime->node.submission);
    if (runtime_is_opener(runtime))
        cluster_send_ready(&runtime->cluster);
}

static covey_status check(const covey_runtime *runtime, const covey_handle_spec *spec,
                          const struct handle_config *config)
{
    const struct cluster *cluster = &runtime->cluster;
    if (!spec->is_shared && (spec->key || spec->owner))
        return FAIL(COVEY_ERROR_ARGUMENT, "%s has a key or an owner, but lacks `is_shared`",
                    label_describe(config->label).text);
    /* A default would hide the mistake until the value is first copied. */
    if (spec->rows && !spec->element_size)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s has rows, but no `element_size`",
                    label_describe(config->label).text);
    if (config->owner < 0 || config->owner >= cluster->rank_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "the owner of %s is %d, but there are %d ranks",
                    label_describe(config->label).text, config->owner, cluster->rank_count);
    covey_status status = handle_check_config(runtime, config);
    if (!status && spec->is_shared)
        status = runtime_check_opener(runtime, "a shared handle");
    if (!status && spec->ptr && config->owner == cluster->rank)
        status = node_check_memory(&runtime->node, spec->memory, "covey_handle_spec.memory");
    return status;
}

/* Gives it an id, and a place among the runtime's handles. */
static covey_status enlist(covey_runtime *runtime, struct single *single)
{
    covey_handle *handle = &single->handle;
    if (handle->scope == SCOPE_PRIVATE) {
        handle->id =
            hash_add(hash_add(ID_PRIVATE, (uint64_t)handle->owner), runtime->handles_created++);
    } else {
        const covey_handle *other = map_find(&runtime->keys, single->key);
        if (other)
            return FAIL(COVEY_ERROR_ARGUMENT, "key %llu is in use by %s",
                        (unsigned long long)single->key, label_describe(other->label).text);
        if (!map_add(&runtime->keys, single->key, handle))
            return FAIL(COVEY_ERROR_MEMORY, "no memory for %s", label_describe(handle->label).text);
        handle->id = hash_add(ID_KEY, single->key);
    }
    list_append(&runtime->handles, &single->link);
    return COVEY_OK;
}

static bool destroy(covey_runtime *runtime, struct single *single)
{
    struct node *node = &runtime->node;
    spin_lock(&node->submission);
    bool has_memory =
        reduction_close(&single->handle) && pool_reserve(&node->pool, data_footprint(node));
    if (has_memory) {
        if (single->handle.scope == SCOPE_SHARED && list_is_linked(&single->link))
            map_remove(&runtime->keys, single->key);
        list_remove(&single->link);
        handle_close(&single->handle);
    }
    spin_unlock(&node->submission);
    if (has_memory)
        graveyard_bury(single, sizeof *single);
    return has_memory;
}

static covey_status create(covey_runtime *runtime, const struct handle_config *config, uint64_t key,
                           covey_handle **result)
{
    seat_make_room_for_data(&runtime->node, runtime_is_opener(runtime), "covey_handle_create");
    struct single *single = calloc(1, sizeof *single);
    if (!single)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for %s", label_describe(config->label).text);
    single->key = key;
    covey_status status = handle_open(&single->handle, &runtime->cluster, config);
    if (status) {
        free(single);
        return status;
    }
    spin_lock(&runtime->node.submission);
    status = enlist(runtime, single);
    spin_unlock(&runtime->node.submission);
    if (status)
        destroy(runtime, single);
    else
        *result = &single->handle;
    return status;
}

covey_status covey_handle_create(covey_runtime *runtime, const covey_handle_spec *spec,
                                 covey_handle **handle)
{
    covey_handle_spec own;
    covey_status status = runtime_check_with(runtime, handle, "handle", __func__);
    if (!status)
        status = read_options(&own, sizeof own, spec, "covey_handle_spec");
    if (status)
        return status;
    struct handle_config config = {
        .scope = own.is_shared ? SCOPE_SHARED : SCOPE_PRIVATE,
        .owner = own.is_shared ? own.owner : runtime->cluster.rank,
        .shape = {own.rows, own.columns ? own.columns : 1, own.element_size ? own.element_size : 1,
                  own.is_counted ? FORM_COUNTED : FORM_PLAIN},
        .origin = {own.ptr, own.stride ? own.stride : own.rows, own.memory},
        .reducer = {own.combine, own.identity}};
    if (!label_create(own.name, 0, &config.label))
        return FAIL(COVEY_ERROR_MEMORY, "no memory for handle \"%s\"", own.name);
    if (own.is_shared && !own.name)
        config.label = label_of_key(own.key);
    status = check(runtime, &own, &config);
    if (!status)
        status = create(runtime, &config, own.key, handle);
    label_release(config.label);
    return status;
}

covey_status covey_handle_destroy(covey_handle *handle)
{
    if (!handle || handle->scope == SCOPE_PLACEHOLDER)
        return COVEY_OK;
    covey_status status = handle_check(handle, __func__);
    if (status)
        return status;
    if (label_is_tile(handle->label))
        return FAIL(COVEY_ERROR_ARGUMENT, "%s is destroyed with its array",
                    label_describe(handle->label).text);
    covey_runtime *runtime = runtime_of(handle);
    status = handle_check_call(handle, "destroying a shared handle");
    if (!status && !destroy(runtime, CONTAINER(handle, struct single, handle)))
        status = FAIL(COVEY_ERROR_MEMORY, "no memory to destroy a handle");
    return status;
}

void handles_destroy_all(covey_runtime *runtime)
{
    LIST_EACH (link, &runtime->handles)
        destroy(runtime, CONTAINER(link, struct single, link));
}

int covey_handle_owner(const covey_handle *handle)
{
    return handle && handle->cluster ? handle->owner : COVEY_NO_RANK;
}

covey_handle *covey_placeholder(covey_runtime *runtime, int rank)
{
    bool exists = runtime_is_open(runtime) && rank >= 0 && rank < runtime->cluster.rank_count;
    return exists ? &runtime->placeholders[rank] : NULL;
}

void handles_visit(covey_runtime *runtime, void (*visit)(void *context, const covey_handle *handle),
                   void *context)
{
    LIST_EACH (link, &runtime->handles)
        visit(context, &CONTAINER(link, struct single, link)->handle);
}
