/* The owner's directory and the other ranks' copies. They stay in step without talking, because
 * both see the same tasks in the same order. */
#include "cluster/handle.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 64 };

static size_t holder_words(const struct cluster *cluster)
{
    return ((size_t)cluster->rank_count + WORD_BITS - 1) / WORD_BITS;
}

static bool is_owned(const covey_handle *handle)
{
    return handle->owner == handle->cluster->rank;
}

static void free_holders(covey_handle *handle)
{
    if (handle->holders != &handle->few_holders)
        free(handle->holders);
}

bool handle_prepare_owner(covey_handle *handle, int owner)
{
    const struct cluster *cluster = handle->cluster;
    if (owner != cluster->rank || holder_words(cluster) == 1 ||
        handle->holders != &handle->few_holders)
        return true;
    uint64_t *holders = calloc(holder_words(cluster), sizeof *holders);
    if (holders)
        handle->holders = holders;
    return holders != NULL;
}

/* All but the data. */
static bool describe(covey_handle *handle, struct cluster *cluster,
                     const struct handle_config *config)
{
    *handle = (covey_handle){.cluster = cluster,
                             .scope = config->scope,
                             .owner = config->owner,
                             .writer = COVEY_NO_RANK,
                             .reducer = config->reducer,
                             .id = config->id,
                             .holders = &handle->few_holders,
                             .shape = config->shape};
    if (config->scope == SCOPE_SHARED && !handle_prepare_owner(handle, config->owner))
        return false;
    handle->label = label_share(config->label);
    return true;
}

covey_status handle_open(covey_handle *handle, struct cluster *cluster,
                         const struct handle_config *config)
{
    if (!describe(handle, cluster, config))
        return FAIL(COVEY_ERROR_MEMORY, "no memory for %s", label_describe(config->label).text);
    if (!is_owned(handle) || config->scope == SCOPE_PLACEHOLDER)
        return COVEY_OK;
    covey_status status =
        data_create(cluster->node, config->shape, config->label, &config->origin, &handle->data);
    if (status)
        handle_close(handle);
    return status;
}

bool handle_open_empty(covey_handle *handle, struct cluster *cluster,
                       const struct handle_config *config)
{
    if (!describe(handle, cluster, config))
        return false;
    if (is_owned(handle))
        handle->data = data_create_empty(cluster->node, config->shape, config->label);
    return true;
}

static void drop_copy(covey_handle *handle)
{
    if (handle->data)
        data_drop(handle->data);
    handle->data = NULL;
    list_remove(&handle->spread);
}

void handle_close(covey_handle *handle)
{
    drop_copy(handle);
    free_holders(handle);
    label_release(handle->label);
    handle->cluster = NULL;
}

static uint64_t holder_bit(int rank)
{
    return (uint64_t)1 << (rank % WORD_BITS);
}

void handle_note_spread(covey_handle *handle)
{
    if (!list_is_linked(&handle->spread))
        list_append(&handle->cluster->spread, &handle->spread);
}

bool handle_has_holder(const covey_handle *handle, int rank)
{
    return handle->holders[rank / WORD_BITS] & holder_bit(rank);
}

bool handle_add_holder(covey_handle *handle, int rank)
{
    bool was_holder = handle_has_holder(handle, rank);
    handle->holders[rank / WORD_BITS] |= holder_bit(rank);
    handle_note_spread(handle);
    return was_holder;
}

static void clear_holders(covey_handle *handle)
{
    memset(handle->holders, 0, holder_words(handle->cluster) * sizeof *handle->holders);
}

/* A rank that left this write out would take its copy for the current value. */
static void note_outdated_copies(const covey_handle *handle, struct signature signature, int home)
{
    int rank = handle->cluster->rank;
    if (!is_owned(handle) && handle->data && rank != home)
        journal_note(handle, JOURNAL_OUTDATES, signature, rank);
    for (size_t word = 0; is_owned(handle) && word < holder_words(handle->cluster); word++) {
        for (uint64_t bits = handle->holders[word]; bits; bits &= bits - 1) {
            int holder = (int)word * WORD_BITS + __builtin_ctzll(bits);
            if (holder != home)
                journal_note(handle, JOURNAL_OUTDATES, signature, holder);
        }
    }
}

void handle_advance(covey_handle *handle, struct signature signature, int home)
{
    if (handle->scope == SCOPE_SHARED)
        note_outdated_copies(handle, signature, home);
    handle->version++;
    if (handle->scope != SCOPE_SHARED)
        return;
    handle->history = hash_add(handle->history, signature.hash);
    handle->maker = signature.name;
    handle->writer = home == handle->owner ? COVEY_NO_RANK : home;
    if (is_owned(handle)) {
        clear_holders(handle);
        if (handle->writer != COVEY_NO_RANK)
            handle_add_holder(handle, home);
    } else if (home == handle->cluster->rank) {
        handle_note_spread(handle);
    } else {
        drop_copy(handle);
    }
}

void handle_forget_copies(covey_handle *handle)
{
    if (!is_owned(handle))
        drop_copy(handle);
    else if (handle->scope == SCOPE_SHARED)
        clear_holders(handle);
    handle->writer = COVEY_NO_RANK;
    list_remove(&handle->spread);
}

void handle_set_owner(covey_handle *handle, int owner)
{
    handle->owner = owner;
    handle_forget_copies(handle);
}

/* A home that wrote a value was never told whether the owner keeps it in the user's memory, so its
 * copy is forgotten either way. */
static void forget(covey_handle *handle)
{
    int writer = handle->writer;
    if (!is_owned(handle)) {
        if (writer == handle->cluster->rank || handle->data->mirrors_user_memory)
            drop_copy(handle);
    } else if (handle->data->user_memory != NO_MEMORY) {
        clear_holders(handle);
    } else if (writer != COVEY_NO_RANK) {
        handle->holders[writer / WORD_BITS] &= ~holder_bit(writer);
    }
    handle->writer = COVEY_NO_RANK;
    list_remove(&handle->spread);
}

bool handle_forget_user_copies(struct cluster *cluster)
{
    LIST_EACH (link, &cluster->spread) {
        if (!pool_reserve(&cluster->node->pool, data_footprint(cluster->node)))
            return false;
        forget(CONTAINER(link, covey_handle, spread));
    }
    return true;
}
