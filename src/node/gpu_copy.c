/* Copies into and out of a GPU. The receiving GPU issues a copy, unless it goes to the host. */
#include "node/access.h"
#include "node/gpu_state.h"

static enum link_kind link_of(const struct data *data, covey_memory from, covey_memory to)
{
    if (from != COVEY_HOST && to != COVEY_HOST)
        return LINK_PEER;
    if (atomic_load_explicit(&data->pinning, memory_order_relaxed) == PINNING_PAGEABLE)
        return LINK_PAGEABLE;
    return to == COVEY_HOST ? LINK_OUT : LINK_IN;
}

double gpu_copy_seconds(const struct data *data, covey_memory from, covey_memory to)
{
    const struct gpu *gpu = node_gpu(data->node, to == COVEY_HOST ? from : to);
    return link_predict(gpu->links, link_of(data, from, to), data->bytes);
}

static void learn_pinning(const struct gpu *gpu, struct data *data)
{
    if (atomic_load_explicit(&data->pinning, memory_order_relaxed) == PINNING_UNKNOWN)
        data->pinning = gpu->driver->is_pinned(data->host.ptr) ? PINNING_PINNED : PINNING_PAGEABLE;
}

static struct device_copy describe(struct data *data, covey_memory from, covey_memory to)
{
    const struct replica *source = data_replica(data, from);
    const struct replica *target = data_replica(data, to);
    struct shape shape = data->shape;
    bool is_packed = source->stride == shape.rows && target->stride == shape.rows;
    return (struct device_copy){.to = target->ptr,
                                .from = source->ptr,
                                .to_pitch = target->stride * shape.element_size,
                                .from_pitch = source->stride * shape.element_size,
                                .width = is_packed ? data->bytes : shape.rows * shape.element_size,
                                .height = is_packed ? 1 : shape.columns};
}

/* The host learns how much of a counted value is in use from this much of it. Less would not
 * arrive sooner. */
enum { HEAD_BYTES = 16 << 10 };

/* A GPU's count is not known here, so a copy between two takes every row. */
static void trim_to_used(struct gpu_replica *own, covey_memory from, covey_memory to,
                         struct device_copy *copy)
{
    const struct data *data = own->data;
    if (from == COVEY_HOST) {
        copy->width = data_used_bytes(data, data->host.ptr);
    } else if (to == COVEY_HOST && own->has_sent_head) {
        copy->from = (const char *)copy->from + HEAD_BYTES;
        copy->to = (char *)copy->to + HEAD_BYTES;
        copy->width = data_used_bytes(data, data->host.ptr) - HEAD_BYTES;
    } else if (to == COVEY_HOST && copy->width > HEAD_BYTES) {
        copy->width = HEAD_BYTES;
    }
}

static void end_copy(struct gpu *gpu, struct data *data, covey_memory from, covey_memory to,
                     bool failed)
{
    struct gpu_replica *own = gpu_replica(gpu, data);
    if (data->shape.form == FORM_COUNTED && to == COVEY_HOST)
        own->has_sent_head =
            !failed && !own->has_sent_head && data_used_bytes(data, data->host.ptr) > HEAD_BYTES;
    if (to == COVEY_HOST && own->has_sent_head)
        gpu_post_copy_out(gpu, data);
    else
        access_end_copy(data, from, to);
}

static void fail_copy(const struct gpu *gpu, struct data *data, covey_memory to,
                      struct slice *slice)
{
    struct node *node = data->node;
    set_error("copying %s %s GPU %d failed on rank %d: %s", label_describe(data->label).text,
              to == COVEY_HOST ? "from" : "to", gpu_memory(gpu) - 1, node->config.rank,
              covey_error());
    failure_record(&node->failures, COVEY_ERROR_DEVICE, false, counter_read(&node->submitted));
    data_set_failed(data, true);
    if (slice)
        slice->has_failed = true;
}

static void put_on_stream(struct gpu *gpu, struct operation *operation, struct data *data,
                          covey_memory from, covey_memory to, const struct device_copy *copy)
{
    operation->data = data;
    operation->from = from;
    operation->to = to;
    operation->bytes = copy->width * copy->height;
    if (gpu->driver->copy(gpu->streams[operation->stream].handle, copy))
        fail_copy(gpu, data, to, operation->slice);
    operation_end(gpu, operation);
    counter_add(to == COVEY_HOST     ? &gpu->bytes_out
                : from == COVEY_HOST ? &gpu->bytes_in
                                     : &gpu->bytes_from_peers,
                operation->bytes);
}

static void issue(struct gpu *gpu, struct data *data, covey_memory from, covey_memory to)
{
    struct gpu_replica *own = gpu_replica(gpu, data);
    unsigned mode = to == COVEY_HOST ? COVEY_MODE_READ : COVEY_MODE_WRITE;
    int stream = to == COVEY_HOST ? STREAM_OUT : STREAM_IN;
    struct hazards hazards = {0};
    hazards_add(&hazards, own, mode);
    learn_pinning(gpu, data);
    const struct link *link = &gpu->links[link_of(data, from, to)];
    bool is_counted = data->shape.form == FORM_COUNTED;
    struct operation *operation = operation_begin(
        gpu, stream, &hazards, !is_counted && link_wants_sample(link, data->bytes, gpu->serial));
    if (!operation) {
        fail_copy(gpu, data, to, NULL);
        end_copy(gpu, data, from, to, true);
        return;
    }
    struct device_copy copy = describe(data, from, to);
    if (is_counted)
        trim_to_used(own, from, to, &copy);
    operation_touch(operation, own, mode);
    put_on_stream(gpu, operation, data, from, to, &copy);
}

/* The hold keeps every conflicting operation away, so a slice waits for none. */
static void issue_slice(struct gpu *gpu, struct slice *slice)
{
    covey_memory from = slice->is_inward ? COVEY_HOST : gpu_memory(gpu);
    covey_memory to = slice->is_inward ? gpu_memory(gpu) : COVEY_HOST;
    struct operation *operation = operation_begin(gpu, slice->is_inward ? STREAM_IN : STREAM_OUT,
                                                  &(struct hazards){0}, false);
    if (!operation) {
        fail_copy(gpu, slice->data, to, slice);
        slice->copied(slice);
        return;
    }
    char *own = (char *)gpu_replica(gpu, slice->data)->replica.ptr + slice->offset;
    operation->slice = slice;
    put_on_stream(gpu, operation, slice->data, from, to,
                  &(struct device_copy){.to = slice->is_inward ? own : slice->host,
                                        .from = slice->is_inward ? slice->host : own,
                                        .width = slice->bytes,
                                        .height = 1});
}

void gpu_complete_copy(struct gpu *gpu, const struct operation *operation, bool failed)
{
    struct data *data = operation->data;
    if (failed)
        fail_copy(gpu, data, operation->to, operation->slice);
    else if (operation->is_sample)
        link_record(&gpu->links[link_of(data, operation->from, operation->to)], data->bytes,
                    gpu->driver->elapsed(operation->start, operation->end));
    if (operation->slice)
        operation->slice->copied(operation->slice);
    else
        end_copy(gpu, data, operation->from, operation->to, failed);
}

/* Under the data's lock. Another GPU comes before the host, whose link every copy competes for. */
static covey_memory settled_source(struct data *data)
{
    for (covey_memory memory = data->node->gpu_count; memory >= COVEY_HOST; memory--)
        if ((data->valid & memory_bit(memory)) && data_replica(data, memory)->writes == 0)
            return memory;
    return NO_MEMORY;
}

bool gpu_fetch(struct gpu *gpu, const struct use *use, struct job *waiter)
{
    struct data *data = use->data;
    covey_memory memory = gpu_memory(gpu);
    covey_memory source = NO_MEMORY;
    spin_lock(&data->lock);
    bool lacks = access_lacks(data, memory, use->mode);
    bool overwrites = lacks || (use->mode & COVEY_MODE_WRITE);
    bool is_ready = !overwrites || gpu_replica(gpu, data)->loans == 0;
    if (is_ready && gpu->gated)
        is_ready = lacks ? !gpu_is_gated(gpu, data, COVEY_MODE_WRITE, NULL)
                         : !gpu_is_gated(gpu, data, use->mode, job_queue(use->job));
    if (is_ready && lacks) {
        source = settled_source(data);
        is_ready = source != NO_MEMORY;
    }
    if (source != NO_MEMORY)
        access_begin_copy(data, source, memory);
    if (!is_ready && waiter)
        fifo_push(&data->waiters, &waiter->link);
    spin_unlock(&data->lock);
    if (source != NO_MEMORY)
        issue(gpu, data, source, memory);
    return is_ready;
}

/* A copy to pageable memory returns only when it is over, so it must not also wait for a kernel. No
 * copy may wait for a gate. */
static bool would_block(const struct gpu *gpu, struct data *data)
{
    learn_pinning(gpu, data);
    return gpu_replica(gpu, data)->replica.writes > 0 &&
           (link_of(data, gpu_memory(gpu), COVEY_HOST) == LINK_PAGEABLE ||
            gpu_is_gated(gpu, data, COVEY_MODE_READ, NULL));
}

bool gpu_write_back(struct gpu *gpu, struct data *data)
{
    covey_memory memory = gpu_memory(gpu);
    spin_lock(&data->lock);
    bool is_sole = data->valid == memory_bit(memory);
    spin_unlock(&data->lock);
    if (!is_sole)
        return true;
    if (!access_host_buffer(data))
        return false;
    if (would_block(gpu, data))
        return true;
    spin_lock(&data->lock);
    bool starts = data->valid == memory_bit(memory) && !replica_is_busy(&data->host) &&
                  gpu_replica(gpu, data)->holds == 0;
    if (starts)
        access_begin_copy(data, memory, COVEY_HOST);
    spin_unlock(&data->lock);
    if (starts)
        issue(gpu, data, memory, COVEY_HOST);
    return true;
}

static bool issue_requests(struct gpu *gpu, struct fifo requests)
{
    bool has_issued = false;
    while (requests.first) {
        struct data *data = CONTAINER(fifo_pop(&requests), struct data, request);
        if (would_block(gpu, data)) {
            fifo_push(&gpu->late_copies, &data->request);
        } else {
            issue(gpu, data, gpu_memory(gpu), COVEY_HOST);
            has_issued = true;
        }
    }
    return has_issued;
}

bool gpu_issue_posted_copies(struct gpu *gpu)
{
    struct fifo late = gpu->late_copies;
    struct fifo slices = inbox_take(&gpu->posted_slices);
    bool has_issued = slices.first;
    while (slices.first)
        issue_slice(gpu, CONTAINER(fifo_pop(&slices), struct slice, link));
    gpu->late_copies = (struct fifo){0};
    has_issued |= issue_requests(gpu, late);
    return issue_requests(gpu, inbox_take(&gpu->posted_copies)) || has_issued;
}

void gpu_post_slice(struct gpu *gpu, struct slice *slice)
{
    inbox_post(&gpu->posted_slices, &slice->link);
    worker_wake(&gpu->worker);
}

void gpu_post_copy_out(struct gpu *gpu, struct data *data)
{
    inbox_post(&gpu->posted_copies, &data->request);
    worker_wake(&gpu->worker);
}
