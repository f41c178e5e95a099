/* Foresees when a GPU will next want each of its replicas, as a place in the submission order.
 *
 * The jobs that wait in a data's queue can be read there, with all their other uses. A job whose
 * uses are all granted is in no queue, so it is noted before: when the job ahead of it is launched,
 * or when it is lined up. Failing both, a replica is due as far ahead as its last use lies back. */
#include "node/gpu_state.h"

/* How many uses of waiting jobs are read for each replica: from its own queue, and from the queues
 * of the next tasks' data, which hold the future of a chain of tasks. */
enum { QUEUE_BUDGET = 48, CHAIN_BUDGET = 16 };

static const struct use *use_of(const struct chain *link)
{
    return CONTAINER(link, struct use, link);
}

static bool may_come_here(const struct gpu *gpu, const struct job *job)
{
    if (job->kind == JOB_TASK)
        return job->memories & memory_bit(gpu_memory(gpu));
    return job->kind == JOB_ACCESS && job->memory == gpu_memory(gpu);
}

void gpu_expect(struct gpu *gpu, const struct job *job)
{
    for (size_t i = 0; i < job->use_count; i++) {
        struct gpu_replica *own = gpu_replica(gpu, job->uses[i].data);
        if (!own->is_expected || job->view.order < own->order)
            own->order = job->view.order;
        own->is_expected = true;
        if (own->is_victim)
            gpu_spare(gpu, own);
    }
}

/* The order of the job that gets the data when its present user lets go, or 0. */
static uint64_t successor(const struct gpu *gpu, struct data *data)
{
    spin_lock(&data->lock);
    const struct use *next = data->queue.first ? use_of(data->queue.first) : NULL;
    bool is_known = next && data->readers <= 1 && (next->mode & COVEY_MODE_READ) &&
                    may_come_here(gpu, next->job);
    uint64_t order = is_known ? next->job->view.order : 0;
    spin_unlock(&data->lock);
    return order;
}

void gpu_note_use(struct gpu *gpu, const struct job *job)
{
    for (size_t i = 0; i < job->use_count; i++) {
        if (!use_has_bytes(&job->uses[i]))
            continue;
        struct gpu_replica *own = gpu_replica(gpu, job->uses[i].data);
        uint64_t next = successor(gpu, own->data);
        own->is_expected = next > 0;
        own->order = next ? next : job->view.order;
    }
}

static void note_reads(const struct gpu *gpu, const struct use *uses, size_t count, uint64_t order)
{
    for (size_t i = 0; i < count; i++) {
        struct gpu_replica *own = gpu_replica(gpu, uses[i].data);
        if ((uses[i].mode & COVEY_MODE_READ) && order < own->due)
            own->due = order;
    }
}

/* Returns what is left of the budget. A job in the queue cannot start while the lock is held, which
 * keeps all its data alive. */
static size_t read_queue(const struct gpu *gpu, struct data *data, size_t budget)
{
    spin_lock(&data->lock);
    for (struct chain *link = data->queue.first; link && budget > 0; link = link->next) {
        const struct job *job = use_of(link)->job;
        bool is_whole = job->use_count <= budget;
        size_t count = is_whole ? job->use_count : 1;
        if (may_come_here(gpu, job))
            note_reads(gpu, is_whole ? job->uses : use_of(link), count, job->view.order);
        budget -= count;
    }
    spin_unlock(&data->lock);
    return budget;
}

static void read_queues(const struct gpu *gpu, const struct job *job, size_t budget)
{
    for (size_t i = 0; i < job->use_count && budget > 0; i++)
        if (job->uses[i].mode)
            budget = read_queue(gpu, job->uses[i].data, budget);
}

static bool is_wanted(const struct gpu *gpu, struct data *data)
{
    spin_lock(&data->lock);
    /* GCC turns `||` into one load that covers the lock, which ThreadSanitizer calls a race. */
    unsigned users = data->readers + data->has_writer;
    bool wanted = (data->valid & memory_bit(gpu_memory(gpu))) && users > 0;
    spin_unlock(&data->lock);
    return wanted;
}

/* A place that has been passed belongs to a job that is held up, or that ran elsewhere. The further
 * back it lies, the less it promises. */
static uint64_t ahead_of(uint64_t now, uint64_t order)
{
    return order > now ? order : 2 * now - order + 1;
}

void gpu_forecast(struct gpu *gpu, const struct job *job)
{
    size_t count = 0;
    LIST_EACH (link, &gpu->ages) {
        struct gpu_replica *own = CONTAINER(link, struct gpu_replica, age);
        own->due = own->is_expected ? own->order : NEVER;
        count++;
    }
    LIST_EACH (link, &gpu->ages)
        read_queue(gpu, CONTAINER(link, struct gpu_replica, age)->data, QUEUE_BUDGET);
    size_t budget = QUEUE_BUDGET + CHAIN_BUDGET * count / ((size_t)gpu->ahead_count + 1);
    if (job)
        read_queues(gpu, job, budget);
    for (struct chain *link = gpu->ahead; link; link = link->next)
        read_queues(gpu, job_of_link(link), budget);
    LIST_EACH (link, &gpu->ages) {
        struct gpu_replica *own = CONTAINER(link, struct gpu_replica, age);
        uint64_t order = own->due == NEVER ? own->order : own->due;
        own->due = is_wanted(gpu, own->data) ? ahead_of(gpu->now, order) : NEVER;
    }
}
