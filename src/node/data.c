/* Creates data, brings it home to the user's memory, and frees it. */
#include "node/data.h"
#include "base/hash.h"
#include "node/access.h"
#include "node/gpu.h"
#include "node/passport.h"
#include "node/sharing/lineage.h"

#include <string.h>

/* Without a GPU nothing needs pinning, so a value this small lies right behind its data. */
enum { LARGEST_INLINE = 128 };

_Static_assert(sizeof(struct data) + MAX_DEVICES * sizeof(struct gpu_replica) <= POOL_LARGEST,
               "a reservation must cover a data");

static bool is_inline(const struct node *node, size_t bytes)
{
    return node->gpu_count == 0 && bytes <= LARGEST_INLINE;
}

static size_t data_size(const struct node *node, size_t bytes)
{
    if (is_inline(node, bytes))
        return pool_footprint(sizeof(struct data)) + bytes;
    return sizeof(struct data) + (size_t)node->gpu_count * sizeof(struct gpu_replica);
}

size_t data_footprint(const struct node *node)
{
    return pool_footprint(data_size(node, LARGEST_INLINE)) + 2 * pool_footprint(job_size(2, 0));
}

struct data *data_create_empty(struct node *node, struct shape shape, struct label label)
{
    size_t bytes = shape_bytes(shape);
    struct data *data = pool_take(&node->pool, data_size(node, bytes));
    if (!data)
        return NULL;
    *data = (struct data){.last_writer = COVEY_NO_WORKER,
                          .host.stride = shape.rows,
                          .node = node,
                          .shape = shape,
                          .bytes = bytes,
                          .shape_hash = hash_add(hash_add(shape.rows, shape.columns),
                                                 hash_add(shape.element_size, shape.form)),
                          .label = label_share(label),
                          .user_memory = NO_MEMORY,
                          .pinning = PINNING_PINNED};
    if (is_inline(node, bytes))
        data->host.ptr = (char *)data + pool_footprint(sizeof *data);
    for (int i = 0; i < node->gpu_count; i++)
        data->gpus[i] = (struct gpu_replica){.replica.stride = shape.rows, .data = data};
    return data;
}

static void destroy(struct data *data)
{
    struct node *node = data->node;
    if (data->host.block)
        host_memory_give(&node->host_memory, data->host.block);
    label_release(data->label);
    lineage_free(data);
    pool_give(&node->pool, data, data_size(node, data->bytes));
}

static bool fill_with_zeros(struct data *data)
{
    if (!access_host_buffer(data))
        return false;
    /* Untouched pages are zero already, and go to the NUMA node of the task that first writes. */
    if (data->bytes && !(data->host.block && data->host.block->is_untouched))
        memset(data->host.ptr, 0, data->bytes);
    data->valid = memory_bit(COVEY_HOST);
    data->is_prefilled = data->host.block != NULL;
    return true;
}

void data_adopt(struct data *data, const struct origin *origin)
{
    struct replica *replica = data_replica(data, origin->memory);
    replica->ptr = origin->ptr;
    replica->stride = origin->stride;
    data->user_memory = origin->memory;
    data->valid = memory_bit(origin->memory);
    if (origin->memory == COVEY_HOST)
        data->pinning = PINNING_UNKNOWN;
}

covey_status data_create(struct node *node, struct shape shape, struct label label,
                         const struct origin *origin, struct data **result)
{
    spin_lock(&node->submission);
    struct data *data = data_create_empty(node, shape, label);
    spin_unlock(&node->submission);
    if (!data)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for %s", label_describe(label).text);
    if (origin->ptr) {
        data_adopt(data, origin);
    } else if (!fill_with_zeros(data)) {
        destroy(data);
        return COVEY_ERROR_MEMORY;
    }
    *result = data;
    return COVEY_OK;
}

size_t data_used_bytes(const struct data *data, const void *value)
{
    if (data->shape.form != FORM_COUNTED)
        return data->bytes;
    uint64_t used;
    memcpy(&used, value, sizeof used);
    return used < data->shape.rows ? COUNT_BYTES + used * data->shape.element_size : data->bytes;
}

static void copy_columns(const struct data *data, char *to, size_t to_stride, const char *from,
                         size_t from_stride)
{
    size_t element = data->shape.element_size;
    size_t runs = data_is_packed(data, COVEY_HOST) ? 1 : data->shape.columns;
    size_t bytes = data_used_bytes(data, from) / runs;
    for (size_t i = 0; i < runs; i++)
        memcpy(to + i * to_stride * element, from + i * from_stride * element, bytes);
}

void data_pack(const struct data *data, void *bytes)
{
    copy_columns(data, bytes, data->shape.rows, data->host.ptr, data->host.stride);
}

void data_unpack(struct data *data, const void *bytes)
{
    copy_columns(data, data->host.ptr, data->host.stride, bytes, data->shape.rows);
}

static void file_under(struct data *data, struct list *list)
{
    list_remove(&data->away);
    data->is_away = list == &data->node->away;
    if (list)
        list_append(list, &data->away);
}

void data_note_travel(struct data *data)
{
    if (data->user_memory != NO_MEMORY && !data->is_away && !data->is_dropped)
        file_under(data, &data->node->away);
}

/* An update also waits for the GPUs to stop reading the buffer, and outdates all other copies. */
static bool bring_home(struct data *data, covey_mode mode)
{
    struct job *job = access_create(data->node, data->user_memory, access_finish, 0);
    if (!job)
        return false;
    job->is_homecoming = true;
    file_under(data, mode == COVEY_MODE_READ ? &data->node->returned : NULL);
    access_submit(job, data, mode);
    return true;
}

static bool bring_each_home(struct list *list, covey_mode mode)
{
    LIST_EACH (link, list)
        if (!bring_home(CONTAINER(link, struct data, away), mode))
            return false;
    return true;
}

bool data_bring_all_home(struct node *node)
{
    return bring_each_home(&node->away, COVEY_MODE_READ);
}

bool data_outdate_user_copies(struct node *node)
{
    return bring_each_home(&node->returned, COVEY_MODE_UPDATE) &&
           bring_each_home(&node->away, COVEY_MODE_UPDATE);
}

/* Visits each GPU that has a buffer, since only its thread may free that, and then the host. */
static void drop_step(struct job *job)
{
    struct data *data = job->uses[0].data;
    struct node *node = job->node;
    covey_memory memory = node->gpu_count;
    spin_lock(&data->lock);
    while (memory > COVEY_HOST && !data_replica(data, memory)->ptr)
        memory--;
    bool is_busy = replica_is_busy(data_replica(data, memory));
    if (is_busy)
        fifo_push(&data->waiters, &job->link);
    spin_unlock(&data->lock);
    if (is_busy)
        return;
    if (memory != COVEY_HOST) {
        gpu_post_job(node_gpu(node, memory), job);
        return;
    }
    size_t leftover = data->is_prefilled ? data->bytes : 0;
    passport_expire(data);
    destroy(data);
    if (leftover)
        seat_remove_leftover(node, leftover);
    job->uses[0].mode = 0;
    job_finish(job);
}

void data_drop_before(struct data *data, struct data *heir)
{
    if (list_is_linked(&data->away))
        bring_home(data, COVEY_MODE_UPDATE);
    data->is_dropped = true;
    if (data->is_prefilled)
        seat_add_leftover(data->node, data->bytes);
    struct job *job = job_create(data->node, JOB_DROP, drop_step, heir ? 2 : 1, 0);
    job->uses[0] = (struct use){.data = data, .mode = COVEY_MODE_WRITE};
    if (heir)
        job->uses[1] = (struct use){.data = heir, .mode = COVEY_MODE_UPDATE};
    job_submit(job);
}

void data_drop(struct data *data)
{
    data_drop_before(data, NULL);
}
