/* A GPU's pool: reserves all of a job's buffers together, and evicts the least recently used. */
#include "node/access.h"
#include "node/gpu_state.h"

#define MIB ((size_t)1 << 20)

/* Write-backs start this many buffers ahead of need, so that the next tasks find clean ones. */
enum { WRITE_BACK_LEAD = 4 };

enum eviction { EVICTED, LEAVING, STAYING };

static void *get_slab(void *context, size_t bytes)
{
    const struct gpu *gpu = context;
    void *ptr = NULL;
    return gpu->driver->allocate(gpu->worker.view.device, bytes, &ptr) ? NULL : ptr;
}

static void put_slab(void *context, void *ptr, size_t bytes)
{
    const struct gpu *gpu = context;
    (void)bytes;
    gpu->driver->free(gpu->worker.view.device, ptr);
}

void gpu_memory_open(struct gpu *gpu)
{
    list_init(&gpu->ages);
    arena_init(&gpu->arena, &(struct arena_source){.get = get_slab,
                                                   .put = put_slab,
                                                   .context = gpu,
                                                   .limit = gpu->worker.view.memory_bytes,
                                                   .keep = SIZE_MAX,
                                                   .smallest_slab = 64 * MIB,
                                                   .largest_slab = 1024 * MIB});
}

bool gpu_reserve_spare(struct gpu *gpu, struct data *data)
{
    struct gpu_replica *own = gpu_replica(gpu, data);
    if (own->replica.ptr)
        return true;
    struct block *block = arena_take(&gpu->arena, data->bytes);
    if (!block)
        return false;
    list_append(&gpu->ages, &own->age);
    spin_lock(&data->lock);
    own->replica.ptr = block->ptr;
    own->replica.block = block;
    spin_unlock(&data->lock);
    return true;
}

/* Opens the data's lock, after which a drop may free the data. */
static void free_and_unlock(struct gpu *gpu, struct gpu_replica *own)
{
    struct data *data = own->data;
    struct block *block = own->replica.block;
    list_remove(&own->age);
    own->replica.ptr = NULL;
    own->replica.block = NULL;
    data->valid &= ~memory_bit(gpu_memory(gpu));
    spin_unlock(&data->lock);
    if (block)
        arena_give(&gpu->arena, block);
}

void gpu_discard(struct gpu *gpu, struct data *data)
{
    struct gpu_replica *own = gpu_replica(gpu, data);
    spin_lock(&data->lock);
    if (replica_is_busy(&own->replica))
        spin_unlock(&data->lock);
    else
        free_and_unlock(gpu, own);
}

static enum eviction write_back(struct gpu *gpu, struct data *data)
{
    covey_memory memory = gpu_memory(gpu);
    if (!access_host_buffer(data))
        return STAYING;
    spin_lock(&data->lock);
    bool starts = data->valid == memory_bit(memory) && !replica_is_busy(&data->host);
    if (starts)
        access_begin_copy(data, memory, COVEY_HOST);
    spin_unlock(&data->lock);
    if (starts)
        gpu_copy_out(gpu, data);
    return LEAVING;
}

static enum eviction evict(struct gpu *gpu, struct gpu_replica *own)
{
    struct data *data = own->data;
    spin_lock(&data->lock);
    bool is_held = own->holds > 0;
    bool is_busy = replica_is_busy(&own->replica);
    if (!is_held && !is_busy && data->valid != memory_bit(gpu_memory(gpu))) {
        free_and_unlock(gpu, own);
        return EVICTED;
    }
    spin_unlock(&data->lock);
    if (is_held)
        return STAYING;
    return is_busy ? LEAVING : write_back(gpu, data);
}

/* Spares the buffers of the current reservation. */
static enum attempt evict_for(struct gpu *gpu, struct data *data)
{
    size_t leaving = 0;
    LIST_EACH (link, &gpu->ages) {
        struct gpu_replica *victim = CONTAINER(link, struct gpu_replica, age);
        size_t bytes = victim->data->bytes;
        enum eviction eviction =
            victim->reservation == gpu->reservation ? STAYING : evict(gpu, victim);
        if (eviction == EVICTED && gpu_reserve_spare(gpu, data))
            return ATTEMPT_DONE;
        leaving += eviction == LEAVING ? bytes : 0;
        if (leaving / WRITE_BACK_LEAD >= data->bytes)
            break;
    }
    return leaving ? ATTEMPT_STARVED : ATTEMPT_FAILED;
}

/* The job's own buffers, or the program's holds, have cut the pool into pieces that are too small.
 * Empties it and takes one slab for the job, even past the limit: waiting for a hold could hang. */
static enum attempt start_afresh(struct gpu *gpu, const struct job *job)
{
    bool is_leaving = false;
    LIST_EACH (link, &gpu->ages)
        is_leaving |= evict(gpu, CONTAINER(link, struct gpu_replica, age)) == LEAVING;
    if (is_leaving)
        return ATTEMPT_STARVED;
    size_t bytes = job_pool_bytes(job, gpu_memory(gpu));
    bool fits = bytes <= gpu->worker.view.memory_bytes && arena_regroup(&gpu->arena, bytes);
    for (size_t i = 0; fits && i < job->use_count; i++)
        fits = !use_has_bytes(&job->uses[i]) || gpu_reserve_spare(gpu, job->uses[i].data);
    return fits ? ATTEMPT_DONE
                : FAIL(ATTEMPT_FAILED, "GPU %d has no room for %zu bytes; cuda.memory allows %zu",
                       gpu_memory(gpu) - 1, bytes, gpu->worker.view.memory_bytes);
}

static void keep(struct gpu *gpu, struct gpu_replica *own)
{
    own->reservation = gpu->reservation;
    if (list_is_linked(&own->age)) {
        list_remove(&own->age);
        list_append(&gpu->ages, &own->age);
    }
}

bool gpu_reserve_now(struct gpu *gpu, struct data *data)
{
    gpu->reservation++;
    return gpu_reserve_spare(gpu, data) || evict_for(gpu, data) == ATTEMPT_DONE;
}

enum attempt gpu_reserve(struct gpu *gpu, const struct job *job)
{
    gpu->reservation++;
    for (size_t i = 0; i < job->use_count; i++)
        if (use_has_bytes(&job->uses[i]))
            keep(gpu, gpu_replica(gpu, job->uses[i].data));
    enum attempt attempt = ATTEMPT_DONE;
    for (size_t i = 0; i < job->use_count && attempt == ATTEMPT_DONE; i++)
        if (use_has_bytes(&job->uses[i]) && !gpu_reserve_spare(gpu, job->uses[i].data))
            attempt = evict_for(gpu, job->uses[i].data);
    return attempt == ATTEMPT_FAILED ? start_afresh(gpu, job) : attempt;
}
