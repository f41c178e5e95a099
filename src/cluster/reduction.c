/* A home deals its tasks over a few partial values. At the end it combines those in pairs, and the
 * homes then combine theirs along a binomial tree whose root is the owner. Every home has seen
 * every task of the reduction, so all build the same tree without talking. */
#include "cluster/reduction.h"
#include "base/hash.h"
#include "cluster/transfer.h"
#include "node/chore.h"

#include <string.h>

enum { WORD_BITS = 64, TREE_DEPTH = 32 };

/* Tasks on one partial value take turns, so each worker has a few, within a budget. A rank that
 * trades tasks has more, since only ready ones can leave. */
enum { BYTES_PER_WORKER = 256 << 10, PARTIALS_PER_WORKER = 4, PARTIALS_IF_BALANCED = 32 };

struct reduction {
    struct list link;
    covey_handle *handle;
    size_t size;
    size_t capacity;
    size_t tasks; /* Of this rank, since its partial values were last folded. */
    bool is_spread;
    uint64_t *homes; /* A bit for each rank but the owner. */
    struct data *partials[];
};

static size_t capacity_for(const covey_handle *handle)
{
    const struct node *node = handle->cluster->node;
    size_t most = node_is_balanced(node) ? PARTIALS_IF_BALANCED : PARTIALS_PER_WORKER;
    size_t affordable = 1 + BYTES_PER_WORKER / (shape_bytes(handle->shape) + 1);
    return (size_t)(node->cpu_count + node->gpu_count) * (affordable < most ? affordable : most);
}

bool reduction_open(covey_handle *handle)
{
    if (handle->reduction)
        return true;
    struct cluster *cluster = handle->cluster;
    size_t capacity = capacity_for(handle);
    size_t home_bytes =
        ((size_t)cluster->rank_count + WORD_BITS - 1) / WORD_BITS * sizeof(uint64_t);
    size_t size = sizeof(struct reduction) + capacity * sizeof(struct data *) + home_bytes;
    struct reduction *reduction = pool_take(&cluster->node->pool, size);
    if (!reduction)
        return false;
    *reduction = (struct reduction){.handle = handle,
                                    .size = size,
                                    .capacity = capacity,
                                    .homes = memset(&reduction->partials[capacity], 0, home_bytes)};
    list_append(&cluster->reductions, &reduction->link);
    handle->reduction = reduction;
    return true;
}

size_t reduction_add_footprint(const struct node *node)
{
    return data_footprint(node) + chore_footprint();
}

static struct data *create_partial(const covey_handle *handle)
{
    return data_create_empty(handle->cluster->node, handle->shape, handle->label);
}

struct data *reduction_add(covey_handle *handle, struct signature signature, int home)
{
    struct reduction *reduction = handle->reduction;
    journal_note(handle, COVEY_MODE_REDUCE, signature, home);
    handle_advance(handle, signature, handle->owner);
    if (home != handle->owner) {
        reduction->homes[home / WORD_BITS] |= (uint64_t)1 << (home % WORD_BITS);
        reduction->is_spread = true;
    }
    if (home != handle->cluster->rank)
        return NULL;
    struct data **partial = &reduction->partials[reduction->tasks % reduction->capacity];
    if (reduction->tasks++ >= reduction->capacity)
        return *partial;
    *partial = create_partial(handle);
    if (handle->reducer.identity)
        chore_run(handle->reducer.identity,
                  &(struct use){.data = *partial, .mode = COVEY_MODE_WRITE}, 1);
    else
        chore_clear(*partial);
    return *partial;
}

/* Uses up `partial`. */
static void combine(const covey_handle *handle, struct data *sum, struct data *partial)
{
    chore_run(handle->reducer.combine,
              (struct use[]){{.data = sum, .mode = COVEY_MODE_UPDATE, .commutes = COMMUTES_AS_SUM},
                             {.data = partial, .mode = COVEY_MODE_READ}},
              2);
    data_drop(partial);
}

/* Returns the data that has them all: on the owner the handle's, else a partial value or NULL. */
static struct data *fold(struct reduction *reduction)
{
    const covey_handle *handle = reduction->handle;
    struct data **partials = reduction->partials;
    size_t count = reduction->tasks < reduction->capacity ? reduction->tasks : reduction->capacity;
    reduction->tasks = 0;
    for (size_t step = 1; step < count; step *= 2)
        for (size_t i = 0; i + step < count; i += 2 * step)
            combine(handle, partials[i], partials[i + step]);
    if (handle->owner != handle->cluster->rank)
        return count ? partials[0] : NULL;
    if (count)
        combine(handle, handle->data, partials[0]);
    return handle->data;
}

static bool is_home(const struct reduction *reduction, int rank)
{
    return reduction->homes[rank / WORD_BITS] >> (rank % WORD_BITS) & 1;
}

/* The owner has place 0 in the tree, and the other homes follow in the order of their ranks. */
static int homes_below(const struct reduction *reduction, int end)
{
    int count = 0;
    for (int rank = 0; rank < end; rank++)
        count += is_home(reduction, rank);
    return count;
}

static int rank_at(const struct reduction *reduction, int place)
{
    int rank = reduction->handle->owner;
    for (int next = 0; place > 0; place -= is_home(reduction, rank))
        rank = next++;
    return rank;
}

static void ship(const struct reduction *reduction, enum direction direction, int place,
                 struct data *partial)
{
    const covey_handle *handle = reduction->handle;
    transfer_submit(handle->cluster,
                    &(struct shipment){.direction = direction,
                                       .peer = rank_at(reduction, place),
                                       .data = partial,
                                       .value = ~hash_add(handle->id, handle->version)});
}

static void climb_tree(const struct reduction *reduction, struct data *sum)
{
    const covey_handle *handle = reduction->handle;
    const struct cluster *cluster = handle->cluster;
    int size = 1 + homes_below(reduction, cluster->rank_count);
    int place = handle->owner == cluster->rank ? 0 : 1 + homes_below(reduction, cluster->rank);
    int step = 1;
    for (; !(place & step) && step < size; step *= 2) {
        if (place + step >= size)
            continue;
        struct data *partial = create_partial(handle);
        ship(reduction, RECEIVE, place + step, partial);
        combine(handle, sum, partial);
    }
    if (place == 0)
        return;
    ship(reduction, SEND, place - step, sum);
    data_drop(sum);
}

static bool reserve(const struct reduction *reduction)
{
    struct node *node = reduction->handle->cluster->node;
    return pool_reserve(&node->pool, (reduction->capacity + TREE_DEPTH) *
                                         (reduction_add_footprint(node) + transfer_footprint()));
}

bool reduction_close(covey_handle *handle)
{
    struct reduction *reduction = handle->reduction;
    if (!reduction)
        return true;
    if (!reserve(reduction))
        return false;
    struct data *sum = fold(reduction);
    if (sum && reduction->is_spread)
        climb_tree(reduction, sum);
    list_remove(&reduction->link);
    pool_give(&handle->cluster->node->pool, reduction, reduction->size);
    handle->reduction = NULL;
    return true;
}

bool reduction_close_all(struct cluster *cluster)
{
    LIST_EACH (link, &cluster->reductions)
        if (!reduction_close(CONTAINER(link, struct reduction, link)->handle))
            return false;
    return true;
}

bool reduction_is_spread(const covey_handle *handle)
{
    return handle->reduction && handle->reduction->is_spread;
}

/* It stays open, and so keeps the place in the list that it has on the other ranks. */
bool reduction_fold_here(covey_handle *handle)
{
    if (!handle->reduction)
        return true;
    if (!reserve(handle->reduction))
        return false;
    fold(handle->reduction);
    return true;
}
