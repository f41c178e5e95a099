/* Changes a handle's owner, drops its copies, and finds its value. */
#include "cluster/migration/migration.h"
#include "cluster/route.h"
#include "node/passport.h"
#include "runtime.h"

covey_status covey_handle_move(covey_handle *handle, int owner)
{
    covey_status status = handle_check_call(handle, "covey_handle_move");
    if (status || owner == handle->owner)
        return status;
    struct cluster *cluster = handle->cluster;
    if (handle->scope == SCOPE_PRIVATE)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s is private, so it cannot have another owner",
                    label_describe(handle->label).text);
    if (owner < 0 || owner >= cluster->rank_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s cannot move to rank %d: there are %d ranks",
                    label_describe(handle->label).text, owner, cluster->rank_count);
    bool has_memory = handle_begin_change(handle) && route_to_owner(handle, owner);
    handle_end_change(runtime_of(handle));
    return has_memory ? COVEY_OK
                      : FAIL(COVEY_ERROR_MEMORY, "no memory to move %s",
                             label_describe(handle->label).text);
}

covey_status covey_handle_drop_copies(covey_handle *handle)
{
    covey_status status = handle_check_call(handle, "covey_handle_drop_copies");
    if (status)
        return status;
    bool has_memory = handle_begin_change(handle);
    if (has_memory)
        handle_forget_copies(handle);
    if (has_memory && handle->data && handle->cluster->migration)
        migration_drop_copies(handle->cluster->migration, handle->data);
    handle_end_change(runtime_of(handle));
    return has_memory ? COVEY_OK
                      : FAIL(COVEY_ERROR_MEMORY, "no memory to drop the copies of %s",
                             label_describe(handle->label).text);
}

/* With the cluster's lock, without which a passport could be freed, and the submission lock. */
static covey_handle_info locate(const covey_handle *handle)
{
    struct data *data = handle->data;
    int keeper = data ? data_keeper(data) : handle->owner;
    if (!data || keeper != COVEY_NO_RANK)
        return (covey_handle_info){.rank = keeper};
    spin_lock(&data->lock);
    uint32_t valid = data->valid;
    spin_unlock(&data->lock);
    return (covey_handle_info){.rank = handle->cluster->rank,
                               .memory = valid ? __builtin_ctz(valid) : COVEY_HOST};
}

covey_status covey_handle_query(const covey_handle *handle, covey_handle_info *info)
{
    covey_status status = info ? handle_check(handle, __func__) : FAIL_NULL("info");
    if (status)
        return status;
    struct cluster *cluster = handle->cluster;
    spin_lock(&cluster->lock);
    spin_lock(&cluster->node->submission);
    covey_handle_info all = locate(handle);
    all.rows = handle->shape.rows;
    all.columns = handle->shape.columns;
    all.element_size = handle->shape.element_size;
    spin_unlock(&cluster->node->submission);
    spin_unlock(&cluster->lock);
    return write_result(info, &all, sizeof all, "covey_handle_info");
}
