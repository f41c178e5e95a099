/* Creates and destroys the tiles of arrays. */
#include "array.h"
#include "base/graveyard.h"
#include "base/hash.h"
#include "base/reserve.h"
#include "cluster/reduction.h"
#include "cluster/wave.h"

#include <stdlib.h>

bool array_destroy(covey_array *array)
{
    struct node *node = &array->runtime->node;
    spin_lock(&node->submission);
    while (array->open_tiles) {
        covey_handle *last = &array->tiles[array->open_tiles - 1];
        if (reduction_close(last) && pool_reserve(&node->pool, data_footprint(node)))
            handle_close(&array->tiles[--array->open_tiles]);
        else if (!reserve_spend())
            break;
    }
    bool is_empty = array->open_tiles == 0;
    if (is_empty)
        list_remove(&array->link);
    if (is_empty && array->whole)
        array->whole->is_split = false;
    spin_unlock(&node->submission);
    if (!is_empty)
        return false;
    array->each.cluster = NULL;
    graveyard_bury(array, sizeof *array + array->down * array->across * sizeof(covey_handle));
    return true;
}

covey_array *array_allocate(covey_runtime *runtime, const struct tiling *tiling)
{
    size_t count = tiling->down * tiling->across;
    covey_array *array = malloc(sizeof *array + count * sizeof(covey_handle));
    if (!array)
        return FAIL(NULL, "no memory for an array of %zu tiles", count);
    *array = (covey_array){
        .each = {.cluster = &runtime->cluster, .scope = SCOPE_PLACEHOLDER, .owner = COVEY_NO_RANK},
        .runtime = runtime,
        .down = tiling->down,
        .across = tiling->across,
        .tile_rows = tiling->spec.tile_rows,
        .tile_columns = tiling->spec.tile_columns,
        .is_private = tiling->spec.is_private};
    spin_lock(&runtime->node.submission);
    list_append(&runtime->arrays, &array->link);
    spin_unlock(&runtime->node.submission);
    return array;
}

static bool exists(const covey_array *array)
{
    return array && array->each.cluster;
}

covey_status array_check(const covey_array *array, const char *call)
{
    if (!array)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s: array is NULL", call);
    return exists(array) ? runtime_check(array->runtime, call) : FAIL_DESTROYED(call, "array");
}

covey_status array_check_call(const covey_array *array, const char *call)
{
    covey_status status = array->is_private ? COVEY_OK : runtime_check_opener(array->runtime, call);
    for (size_t i = 0; !status && i < array->open_tiles; i++)
        status = handle_check_whole(&array->tiles[i]);
    return status;
}

/* Adds to `layout` what the ranks must agree on. */
static covey_status open_tiles(covey_array *array, const struct tiling *tiling, uint64_t id,
                               uint64_t *layout)
{
    struct handle_config config = {0};
    if (!label_create(tiling->spec.name, array->down, &config.label))
        return FAIL(COVEY_ERROR_MEMORY, "no memory for an array's name");
    covey_status status = COVEY_OK;
    for (size_t i = 0; !status && i < array->down * array->across; i++) {
        config.id = hash_add(id, i);
        config.label.tile = i;
        status = tiling_describe(tiling, i % array->down, i / array->down, &config);
        if (!status)
            status = handle_open(&array->tiles[i], &array->runtime->cluster, &config);
        array->open_tiles += !status;
        *layout = hash_add(hash_add(*layout, (uint64_t)config.owner),
                           hash_add(config.shape.rows, config.shape.columns));
    }
    label_release(config.label);
    return status;
}

/* `*result` is set even after a failure, unless there is nothing to destroy. */
static covey_status create(covey_runtime *runtime, const struct tiling *tiling, uint64_t *layout,
                           covey_array **result)
{
    seat_make_room_for_data(&runtime->node, runtime_is_opener(runtime), "covey_array_create");
    covey_array *array = array_allocate(runtime, tiling);
    if (!array)
        return COVEY_ERROR_MEMORY;
    *result = array;
    spin_lock(&runtime->node.submission);
    uint64_t id = array->is_private
                      ? hash_add(hash_add(ID_PRIVATE, (uint64_t)runtime->cluster.rank),
                                 runtime->handles_created++)
                      : hash_add(ID_ARRAY, runtime->arrays_created);
    spin_unlock(&runtime->node.submission);
    *layout = hash_add(hash_add(tiling->down, tiling->spec.element_size), tiling->spec.is_counted);
    return open_tiles(array, tiling, id, layout);
}

static covey_status agree(covey_runtime *runtime, const char *call, uint64_t layout,
                          covey_status status)
{
    struct ballot ballot = ballot_create(&runtime->cluster, call, layout);
    ballot.failure.status = status;
    snprintf(ballot.failure.message, sizeof ballot.failure.message, "%s", covey_error());
    wave_run(&runtime->cluster, &ballot);
    return ballot_status(&ballot);
}

covey_status covey_array_create(covey_runtime *runtime, const covey_array_spec *spec,
                                covey_array **array)
{
    covey_status status = runtime_check_with(runtime, spec, "spec", __func__);
    if (status)
        return status;
    struct tiling tiling;
    status = tiling_create(runtime, spec, &tiling);
    bool is_collective = !tiling.spec.is_private;
    if (is_collective && runtime_check_opener(runtime, "a shared array"))
        return COVEY_ERROR_STATE;
    covey_array *created = NULL;
    uint64_t layout = 0;
    if (!array)
        status = FAIL_NULL("array");
    if (!status)
        status = create(runtime, &tiling, &layout, &created);
    if (is_collective) {
        char call[96] = "covey_array_create";
        if (tiling.spec.name)
            snprintf(call, sizeof call, "covey_array_create(\"%.60s\")", tiling.spec.name);
        status = agree(runtime, call, layout, status);
        runtime->arrays_created += !status;
    }
    if (!status && array)
        *array = created;
    else if (created)
        array_destroy(created);
    return status;
}

/* A tiling with one element for each of the array's tiles. */
static covey_status read_layout(const covey_array *array, const covey_array_spec *layout,
                                struct tiling *tiling)
{
    covey_array_spec spec;
    covey_status status = read_options(&spec, sizeof spec, layout, "covey_array_spec");
    if (status)
        return status;
    if (spec.rows || spec.columns || spec.tile_rows || spec.tile_columns || spec.element_size ||
        spec.is_private || spec.ptr || spec.tile_ptr || spec.combine || spec.identity ||
        spec.is_counted)
        return FAIL(
            COVEY_ERROR_ARGUMENT,
            "covey_array_redistribute takes only a grid or `owner`: tiles keep their shapes, "
            "and those that move go to Covey's memory");
    spec.size = sizeof spec;
    spec.rows = array->down;
    spec.columns = array->across;
    spec.tile_rows = spec.tile_columns = spec.element_size = 1;
    return tiling_create(array->runtime, &spec, tiling);
}

static covey_status check_owners(const covey_array *array, const struct tiling *tiling,
                                 uint64_t *layout)
{
    int rank_count = array->runtime->cluster.rank_count;
    for (size_t i = 0; i < array->open_tiles; i++) {
        int owner = tiling_owner(tiling, i % array->down, i / array->down);
        if (owner < 0 || owner >= rank_count)
            return FAIL(COVEY_ERROR_ARGUMENT, "%s cannot move to rank %d: there are %d ranks",
                        label_describe(array->tiles[i].label).text, owner, rank_count);
        *layout = hash_add(hash_add(*layout, array->tiles[i].id), (uint64_t)owner);
    }
    return COVEY_OK;
}

covey_status covey_array_redistribute(covey_array *array, const covey_array_spec *layout)
{
    covey_status status = array_check(array, __func__);
    if (status)
        return status;
    if (array->is_private)
        return FAIL(COVEY_ERROR_ARGUMENT, "a private array cannot be redistributed");
    status = runtime_check_opener(array->runtime, "covey_array_redistribute");
    if (status)
        return status;
    struct tiling tiling;
    uint64_t hash = 0;
    if (array->open_tiles)
        status = read_layout(array, layout, &tiling);
    if (!status)
        status = check_owners(array, &tiling, &hash);
    status = agree(array->runtime, "covey_array_redistribute", hash, status);
    for (size_t i = 0; !status && i < array->open_tiles; i++) {
        int owner = tiling_owner(&tiling, i % array->down, i / array->down);
        do
            status = covey_handle_move(&array->tiles[i], owner);
        while (status == COVEY_ERROR_MEMORY && reserve_spend());
    }
    return status;
}

covey_status covey_array_destroy(covey_array *array)
{
    if (!array)
        return COVEY_OK;
    covey_status status = array_check(array, __func__);
    if (!status)
        status = array_check_call(array, "destroying a shared array");
    if (status)
        return status;
    return array_destroy(array) ? COVEY_OK
                                : FAIL(COVEY_ERROR_MEMORY, "no memory to destroy an array");
}

/* The newest first, since it may be the pieces of an older one's tile. */
void arrays_destroy_all(covey_runtime *runtime)
{
    for (struct list *link = runtime->arrays.previous; link != &runtime->arrays;) {
        covey_array *array = CONTAINER(link, covey_array, link);
        link = link->previous;
        if (!array_destroy(array))
            return;
    }
}

size_t covey_array_tiles_down(const covey_array *array)
{
    return exists(array) ? array->down : 0;
}

size_t covey_array_tiles_across(const covey_array *array)
{
    return exists(array) ? array->across : 0;
}

covey_handle *covey_tile(covey_array *array, size_t tile_row, size_t tile_column)
{
    if (!exists(array) || tile_row >= array->down || tile_column >= array->across)
        return NULL;
    return &array->tiles[tile_row + tile_column * array->down];
}

covey_handle *covey_each(covey_array *array)
{
    return array ? &array->each : NULL;
}
