/* Submits one task for each tile of some arrays. */
#include "array.h"
#include "base/reserve.h"

#include <stdlib.h>

static covey_array *array_of(const covey_use *use)
{
    return use->handle && use->handle->owner == COVEY_NO_RANK
               ? CONTAINER(use->handle, covey_array, each)
               : NULL;
}

static covey_status find_first_array(const covey_task *task, const covey_array **first)
{
    *first = NULL;
    for (size_t i = 0; task->uses && i < task->use_count; i++) {
        const covey_array *array = array_of(&task->uses[i]);
        if (array && !array->each.cluster)
            return FAIL(COVEY_ERROR_ARGUMENT,
                        "covey_submit_each: the array of use %zu has been destroyed", i);
        *first = *first ? *first : array;
        if (array && (array->down != (*first)->down || array->across != (*first)->across))
            return FAIL(COVEY_ERROR_ARGUMENT,
                        "covey_submit_each: the array of use %zu has %zu by %zu tiles, and the "
                        "first has %zu by %zu",
                        i, array->down, array->across, (*first)->down, (*first)->across);
    }
    return *first ? COVEY_OK
                  : FAIL(COVEY_ERROR_ARGUMENT, "covey_submit_each: no use is a covey_each");
}

static bool is_within(const covey_position *position, const covey_task *task)
{
    size_t offset = (uintptr_t)position - (uintptr_t)task->args;
    return offset < task->args_size && task->args_size - offset >= sizeof *position;
}

covey_status covey_submit_each(covey_runtime *runtime, const covey_task *task,
                               covey_position *position)
{
    covey_status status = runtime_check_with(runtime, task, "task", __func__);
    if (status)
        return status;
    covey_task own;
    const covey_array *first = NULL;
    status = read_options(&own, sizeof own, task, "covey_task");
    if (!status)
        status = find_first_array(&own, &first);
    if (!status && own.event)
        status = FAIL(COVEY_ERROR_ARGUMENT,
                      "covey_submit_each: one `event` cannot stand for many tasks");
    if (!status && position && !is_within(position, &own))
        status =
            FAIL(COVEY_ERROR_ARGUMENT,
                 "covey_submit_each: `position` is no part of `args`, so no task would see it");
    if (status)
        return status;
    const covey_use *pattern = own.uses;
    covey_use *uses = calloc(own.use_count, sizeof *uses);
    if (!uses)
        return FAIL(COVEY_ERROR_MEMORY, "covey_submit_each: no memory for %zu uses", own.use_count);
    own.size = sizeof own;
    own.uses = uses;
    for (size_t tile = 0; !status && tile < first->open_tiles; tile++) {
        for (size_t i = 0; i < own.use_count; i++) {
            covey_array *array = array_of(&pattern[i]);
            uses[i] = (covey_use){array ? &array->tiles[tile] : pattern[i].handle, pattern[i].mode};
        }
        if (position)
            *position = array_position(first, tile);
        do
            status = covey_submit(runtime, &own);
        while (status == COVEY_ERROR_MEMORY && reserve_spend());
    }
    free(uses);
    return status;
}
