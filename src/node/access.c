/* The rules for reaching a replica, and for counting what is in flight on it. */
#include "node/access.h"
#include "node/gpu.h"

bool access_claim(struct data *data, covey_memory memory, unsigned mode)
{
    const struct replica *replica = data_replica(data, memory);
    if (!(mode & COVEY_MODE_WRITE))
        return replica->writes == 0;
    if (replica_is_busy(replica))
        return false;
    data->valid = memory_bit(memory);
    return true;
}

void access_begin_copy(struct data *data, covey_memory from, covey_memory to)
{
    data_replica(data, from)->reads++;
    data_replica(data, to)->writes++;
    if (from != COVEY_HOST && to != COVEY_HOST)
        data->gpus[from - 1].loans++;
    data->valid |= memory_bit(to);
}

/* The data may be freed as soon as its lock is open. */
static void unlock_and_wake(struct data *data)
{
    struct fifo waiters = data->waiters;
    data->waiters = (struct fifo){0};
    spin_unlock(&data->lock);
    job_wake_all(waiters);
}

void access_end_copy(struct data *data, covey_memory from, covey_memory to)
{
    spin_lock(&data->lock);
    data_replica(data, from)->reads--;
    data_replica(data, to)->writes--;
    if (from != COVEY_HOST && to != COVEY_HOST)
        data->gpus[from - 1].loans--;
    unlock_and_wake(data);
}

void access_end_kernel(struct data *data, covey_memory memory, unsigned mode)
{
    spin_lock(&data->lock);
    if (mode & COVEY_MODE_WRITE)
        data_replica(data, memory)->writes--;
    else
        data_replica(data, memory)->reads--;
    unlock_and_wake(data);
}

void access_add_replica(struct data *data, covey_memory memory)
{
    spin_lock(&data->lock);
    data->valid |= memory_bit(memory);
    spin_unlock(&data->lock);
}

bool access_host_buffer(struct data *data)
{
    spin_lock(&data->lock);
    bool has_buffer = data->host.ptr || data->bytes == 0;
    spin_unlock(&data->lock);
    if (has_buffer)
        return true;
    struct host_memory *memory = &data->node->host_memory;
    struct block *block = host_memory_take(memory, data->bytes);
    if (!block)
        return FAIL(false, "%s for %s", covey_error(), label_describe(data->label).text);
    spin_lock(&data->lock);
    has_buffer = data->host.ptr;
    if (!has_buffer) {
        data->host.ptr = block->ptr;
        data->host.block = block;
    }
    spin_unlock(&data->lock);
    if (has_buffer)
        host_memory_give(memory, block);
    return true;
}

bool access_claim_copy_out(const struct job *job)
{
    struct data *data = job->uses[0].data;
    if (!job->holds_gpu_replica || !access_host_buffer(data))
        return false;
    spin_lock(&data->lock);
    bool is_due = access_lacks(data, COVEY_HOST, COVEY_MODE_READ) && !replica_is_busy(&data->host);
    if (is_due)
        access_begin_copy(data, job->memory, COVEY_HOST);
    spin_unlock(&data->lock);
    return is_due;
}

/* Starts a copy if one is needed and possible. Unless the use is ready, parks `waiter`, if any. */
static bool try_host(const struct use *use, struct job *waiter)
{
    struct data *data = use->data;
    struct node *node = data->node;
    covey_memory source = NO_MEMORY;
    bool is_ready = false;
    spin_lock(&data->lock);
    if (!access_lacks(data, COVEY_HOST, use->mode)) {
        is_ready = access_claim(data, COVEY_HOST, use->mode);
    } else if (!replica_is_busy(&data->host)) {
        source = __builtin_ctz(data->valid);
        access_begin_copy(data, source, COVEY_HOST);
    }
    if (!is_ready && waiter)
        fifo_push(&data->waiters, &waiter->link);
    spin_unlock(&data->lock);
    if (source != NO_MEMORY)
        gpu_post_copy_out(node_gpu(node, source), data);
    return is_ready;
}

static bool give_host_buffers(struct job *job)
{
    for (size_t i = 0; i < job->use_count; i++) {
        const struct use *use = &job->uses[i];
        /* Without GPUs only a writer, which is alone, can change the pointer. */
        bool is_settled =
            job->node->gpu_count == 0 && (use->mode == COVEY_MODE_READ || use->data->host.ptr);
        if (use->mode && !is_settled && !access_host_buffer(use->data)) {
            job_fail(job, COVEY_ERROR_MEMORY);
            return false;
        }
    }
    return true;
}

bool access_host(struct job *job)
{
    if (!give_host_buffers(job) || job->node->gpu_count == 0)
        return true;
    /* Every copy starts before the job waits for any. */
    bool is_ready = true;
    for (size_t i = 0; i < job->use_count; i++)
        if (use_has_bytes(&job->uses[i]))
            is_ready &= try_host(&job->uses[i], NULL);
    for (size_t i = 0; !is_ready && i < job->use_count; i++)
        if (use_has_bytes(&job->uses[i]) && !try_host(&job->uses[i], job))
            return false;
    return true;
}

static void access_step(struct job *job)
{
    if (job->memory > COVEY_HOST && use_has_bytes(&job->uses[0]))
        gpu_post_job(node_gpu(job->node, job->memory), job);
    else if (job->memory == NO_MEMORY || access_host(job))
        job->arrived(job);
}

struct job *access_create(struct node *node, covey_memory memory, job_step *arrived,
                          size_t payload_size)
{
    struct job *job = job_create(node, JOB_ACCESS, access_step, 1, payload_size);
    if (job) {
        job->arrived = arrived;
        job->memory = memory;
    }
    return job;
}

void access_submit(struct job *job, struct data *data, unsigned mode)
{
    job->uses[0] = (struct use){.data = data, .mode = mode};
    if (job->memory != data->user_memory)
        data_note_travel(data);
    job_submit(job);
}

void access_let_replica_go(struct job *job)
{
    if (!job->holds_gpu_replica)
        return;
    struct data *data = job->uses[0].data;
    spin_lock(&data->lock);
    data->gpus[job->memory - 1].holds--;
    spin_unlock(&data->lock);
    job->holds_gpu_replica = false;
}

void access_redirect(struct job *job, covey_memory memory)
{
    access_let_replica_go(job);
    job->memory = memory;
    job_wake(job);
}

void access_finish(struct job *job)
{
    access_let_replica_go(job);
    job_finish(job);
}
