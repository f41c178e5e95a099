/* A GPU's pool: reserves all of a job's buffers together, and evicts to make room for them. */
#include "node/access.h"
#include "node/gpu_state.h"

#define MIB ((size_t)1 << 20)

/* Victims are chosen, and written back, ahead of need: this share of the pool, or a few buffers if
 * those are more but still a small share. */
enum { LEAD_DIVISOR = 16, LEAD_BUFFERS = 4, LARGEST_LEAD_DIVISOR = 4 };

enum eviction { EVICTED, LEAVING, STAYING };

static void *get_slab(void *context, size_t bytes)
{
    const struct gpu *gpu = context;
    void *ptr = NULL;
    return gpu->driver->allocate(gpu->worker.view.cuda_device, bytes, &ptr) ? NULL : ptr;
}

static void put_slab(void *context, void *ptr, size_t bytes)
{
    const struct gpu *gpu = context;
    (void)bytes;
    gpu->driver->free(gpu->worker.view.cuda_device, ptr);
}

void gpu_memory_open(struct gpu *gpu)
{
    list_init(&gpu->ages);
    list_init(&gpu->victims);
    arena_init(&gpu->arena, &(struct arena_source){.get = get_slab,
                                                   .put = put_slab,
                                                   .context = gpu,
                                                   .limit = gpu->worker.view.memory_bytes,
                                                   .keep = SIZE_MAX,
                                                   .smallest_slab = 64 * MIB,
                                                   .largest_slab = 1024 * MIB});
}

/* Whether the data has a buffer, or gets one with nothing evicted. */
static bool take_free_room(struct gpu *gpu, struct data *data)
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
    gpu_spare(gpu, own);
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
    return !is_held && gpu_write_back(gpu, data) ? LEAVING : STAYING;
}

/* Of the pool as it is, since others on the device may keep it far below its limit. */
static size_t lead_for(const struct gpu *gpu, const struct data *data)
{
    size_t least = gpu->arena.bytes / LEAD_DIVISOR;
    size_t most = gpu->arena.bytes / LARGEST_LEAD_DIVISOR;
    size_t buffer = arena_footprint(data->bytes);
    size_t lead = buffer < most / LEAD_BUFFERS ? LEAD_BUFFERS * buffer : most;
    return lead > least ? lead : least;
}

static size_t lacking_bytes(const struct gpu *gpu, const struct job *job)
{
    size_t bytes = 0;
    for (size_t i = 0; i < job->use_count; i++)
        if (job->uses[i].mode && !gpu_replica(gpu, job->uses[i].data)->replica.ptr)
            bytes += arena_footprint(job->uses[i].data->bytes);
    return bytes;
}

/* Choosing looks at every replica, so it waits until half of the victims have gone. */
static void replenish(struct gpu *gpu, const struct job *job, size_t needed, size_t lead)
{
    if (gpu->victim_bytes > lead / 2 && gpu->victim_bytes >= needed)
        return;
    gpu_choose_victims(gpu, job, job ? lacking_bytes(gpu, job) : needed, lead);
    LIST_EACH (link, &gpu->victims)
        gpu_write_back(gpu, CONTAINER(link, struct gpu_replica, age)->data);
}

/* Evicts victims that are due after `order` until the data has a buffer. */
static bool take_victims_room(struct gpu *gpu, struct data *data, uint64_t order)
{
    LIST_EACH (link, &gpu->victims) {
        struct gpu_replica *victim = CONTAINER(link, struct gpu_replica, age);
        if (victim->due <= order)
            continue;
        enum eviction eviction = evict(gpu, victim);
        if (eviction == EVICTED && take_free_room(gpu, data))
            return true;
        if (eviction == STAYING) {
            victim->reservation = gpu->reservation;
            gpu_spare(gpu, victim);
        }
    }
    return false;
}

/* Spares the buffers of the current reservation. One round is not enough if the room that the
 * victims leave is in pieces. */
static enum attempt make_room(struct gpu *gpu, const struct job *job, struct data *data)
{
    if (take_free_room(gpu, data))
        return ATTEMPT_DONE;
    for (;;) {
        replenish(gpu, job, data->bytes, lead_for(gpu, data));
        size_t chosen = gpu->victim_bytes;
        if (chosen == 0)
            return ATTEMPT_FAILED;
        if (take_victims_room(gpu, data, 0))
            return ATTEMPT_DONE;
        if (gpu->victim_bytes == chosen)
            return ATTEMPT_STARVED;
    }
}

/* The job's own buffers, or those that are held, have cut the pool into pieces that are too small.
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
        fits = !use_has_bytes(&job->uses[i]) || take_free_room(gpu, job->uses[i].data);
    return fits ? ATTEMPT_DONE
                : FAIL(ATTEMPT_FAILED, "GPU %d has no room for %zu bytes; cuda.memory allows %zu",
                       gpu_memory(gpu) - 1, bytes, gpu->worker.view.memory_bytes);
}

static void begin_reservation(struct gpu *gpu, const struct job *job)
{
    gpu->reservation++;
    for (size_t i = 0; i < job->use_count; i++) {
        if (!use_has_bytes(&job->uses[i]))
            continue;
        struct gpu_replica *own = gpu_replica(gpu, job->uses[i].data);
        own->reservation = gpu->reservation;
        gpu_spare(gpu, own);
    }
}

bool gpu_reserve_now(struct gpu *gpu, struct data *data)
{
    gpu->reservation++;
    if (arena_footprint(data->bytes) > gpu->worker.view.memory_bytes)
        return take_free_room(gpu, data);
    return make_room(gpu, NULL, data) == ATTEMPT_DONE;
}

bool gpu_reserve_ahead(struct gpu *gpu, const struct use *use)
{
    if (take_free_room(gpu, use->data))
        return true;
    gpu->reservation++;
    replenish(gpu, NULL, 0, lead_for(gpu, use->data));
    return take_victims_room(gpu, use->data, use->job->view.order);
}

enum attempt gpu_reserve(struct gpu *gpu, const struct job *job)
{
    begin_reservation(gpu, job);
    if (job->kind == JOB_TASK)
        gpu->now = job->view.order;
    enum attempt attempt = ATTEMPT_DONE;
    for (size_t i = 0; i < job->use_count && attempt == ATTEMPT_DONE; i++)
        if (use_has_bytes(&job->uses[i]))
            attempt = make_room(gpu, job, job->uses[i].data);
    if (attempt == ATTEMPT_FAILED)
        attempt = start_afresh(gpu, job);
    if (attempt == ATTEMPT_DONE)
        gpu_note_use(gpu, job);
    return attempt;
}
