/* Splits a handle into pieces and joins them again. The pieces are copies, made by tasks on the
 * owner, so each can go to a GPU or a rank of its own like any other handle. */
#include "array.h"
#include "base/hash.h"
#include "base/reserve.h"
#include "cluster/reduction.h"
#include "cluster/route.h"
#include "node/chore.h"

static covey_status plan(const covey_handle *handle, size_t tile_rows, size_t tile_columns,
                         struct tiling *tiling)
{
    if (handle->shape.form == FORM_COUNTED)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s is counted, so it cannot be split",
                    label_describe(handle->label).text);
    return tiling_create(runtime_of(handle),
                         &COVEY_ARRAY(.rows = handle->shape.rows, .columns = handle->shape.columns,
                                      .tile_rows = tile_rows, .tile_columns = tile_columns,
                                      .element_size = handle->shape.element_size,
                                      .is_private = true, .combine = handle->reducer.combine,
                                      .identity = handle->reducer.identity),
                         tiling);
}

static bool reserve(const covey_array *pieces)
{
    struct node *node = &pieces->runtime->node;
    return pool_reserve(&node->pool, data_footprint(node) + chore_footprint());
}

/* Under the submission lock. */
static bool cut(covey_handle *handle, covey_array *pieces, const struct tiling *tiling,
                struct label label)
{
    for (size_t i = 0; i < pieces->down * pieces->across; i++) {
        covey_position at = array_position(pieces, i);
        struct handle_config config = {.id = hash_add(hash_add(ID_PIECE, handle->id), i),
                                       .label = {label.name, i}};
        tiling_describe(tiling, at.tile_row, at.tile_column, &config);
        config.scope = handle->scope;
        config.owner = handle->owner;
        if (!reserve(pieces) || !handle_open_empty(&pieces->tiles[i], handle->cluster, &config))
            return false;
        pieces->open_tiles++;
        if (pieces->tiles[i].data)
            chore_cut(pieces->tiles[i].data, handle->data, at.row, at.column);
    }
    pieces->whole = handle;
    handle->is_split = true;
    return true;
}

covey_status covey_handle_split(covey_handle *handle, size_t tile_rows, size_t tile_columns,
                                covey_array **pieces)
{
    if (!pieces)
        return FAIL_NULL("pieces");
    struct tiling tiling;
    covey_status status = handle_check_call(handle, "covey_handle_split");
    if (!status)
        status = plan(handle, tile_rows, tile_columns, &tiling);
    if (status)
        return status;
    covey_array *array = array_allocate(runtime_of(handle), &tiling);
    if (!array)
        return COVEY_ERROR_MEMORY;
    array->is_private = handle->scope == SCOPE_PRIVATE;
    struct label label;
    if (label_create_within(handle->label, tiling.down, &label)) {
        if (handle_begin_change(handle) && cut(handle, array, &tiling, label))
            *pieces = array;
        handle_end_change(runtime_of(handle));
        label_release(label);
    }
    if (array->whole)
        return COVEY_OK;
    array_destroy(array);
    return FAIL(COVEY_ERROR_MEMORY, "no memory to split %s", label_describe(handle->label).text);
}

static covey_status check_shapes(const covey_array *pieces)
{
    struct tiling tiling;
    covey_status status = plan(pieces->whole, pieces->tile_rows, pieces->tile_columns, &tiling);
    for (size_t i = 0; !status && i < pieces->open_tiles; i++) {
        const covey_handle *piece = &pieces->tiles[i];
        struct handle_config config = {0};
        tiling_describe(&tiling, i % pieces->down, i / pieces->down, &config);
        if (piece->shape.rows != config.shape.rows || piece->shape.columns != config.shape.columns)
            status = FAIL(COVEY_ERROR_STATE,
                          "%s cannot be joined: it is %zu by %zu, and its place is %zu by %zu",
                          label_describe(piece->label).text, piece->shape.rows,
                          piece->shape.columns, config.shape.rows, config.shape.columns);
    }
    return status;
}

static bool paste(covey_array *pieces, size_t index)
{
    covey_handle *whole = pieces->whole;
    covey_handle *piece = &pieces->tiles[index];
    covey_position at = array_position(pieces, index);
    bool has_memory = handle_begin_change(piece) &&
                      (piece->owner == whole->owner || route_to_owner(piece, whole->owner)) &&
                      reserve(pieces);
    if (has_memory)
        handle_advance(whole, signature_of_call("covey_array_join"), whole->owner);
    if (has_memory && whole->owner == whole->cluster->rank)
        chore_paste(piece->data, whole->data, at.row, at.column);
    handle_end_change(pieces->runtime);
    return has_memory;
}

covey_status covey_array_join(covey_array *pieces)
{
    covey_status status = array_check(pieces, __func__);
    if (status)
        return status;
    if (!pieces->whole)
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "covey_array_join: the array did not come from covey_handle_split");
    status = array_check_call(pieces, "covey_array_join");
    if (!status)
        status = check_shapes(pieces);
    if (status)
        return status;
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < pieces->open_tiles; i++)
        while (has_memory && !paste(pieces, i))
            has_memory = reserve_spend();
    return has_memory && array_destroy(pieces) ? COVEY_OK
                                               : FAIL(COVEY_ERROR_MEMORY, "no memory to join %s",
                                                      label_describe(pieces->whole->label).text);
}
