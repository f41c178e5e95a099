/* A stream of a queue of level 2 waits at the queue's gate before each kernel. Were any other
 * stream to follow it, a closed gate would hold up that stream too. So whatever conflicts with a
 * gated kernel waits on the host until it has ended. */
#include "base/clock.h"
#include "node/gpu_state.h"

static const double PROBE_INTERVAL = 5e-3; /* Seconds. */

static bool conflicts(const struct stream *stream, const struct data *data, unsigned mode)
{
    LIST_EACH (link, &stream->operations) {
        const struct job *job = CONTAINER(link, struct operation, link)->job;
        for (const struct use *use = job->uses; use != job->uses + job->use_count; use++)
            if (use->data == data && use->mode && ((use->mode | mode) & COVEY_MODE_WRITE))
                return true;
    }
    return false;
}

bool gpu_is_gated(const struct gpu *gpu, struct data *data, unsigned mode, const covey_queue *queue)
{
    const struct gpu_replica *own = gpu_replica(gpu, data);
    uint64_t streams =
        stream_bit(own->write_stream) | (mode & COVEY_MODE_WRITE ? own->read_streams : 0);
    for (streams &= gpu->gated; streams; streams &= streams - 1) {
        const struct stream *stream = &gpu->streams[__builtin_ctzll(streams)];
        if (stream->queue != queue && conflicts(stream, data, mode))
            return true;
    }
    return false;
}

/* The streams that may have work which does not end until their queue is resumed. */
static uint64_t held_streams(const struct gpu *gpu)
{
    uint64_t held = 0;
    for (uint64_t streams = gpu->gated; streams; streams &= streams - 1) {
        const struct stream *stream = &gpu->streams[__builtin_ctzll(streams)];
        if (stream->length && gpu_holds_back(gpu, stream->queue))
            held |= streams & -streams;
    }
    return held;
}

/* Policies should not count held work as being in the way of other tasks. */
void gpu_dismiss_held(struct gpu *gpu)
{
    for (uint64_t streams = held_streams(gpu); streams; streams &= streams - 1)
        LIST_EACH (link, &gpu->streams[__builtin_ctzll(streams)].operations)
            scheduler_note_end(CONTAINER(link, struct operation, link)->job);
}

void gpu_note_crowding(struct gpu *gpu)
{
    const struct node_config *config = &gpu->worker.node->config;
    int busy = 0;
    for (int i = FIRST_COMPUTE_STREAM; i < gpu->stream_count; i++)
        busy += gpu->streams[i].length > 0;
    if (busy >= config->identities[gpu->worker.view.cuda_device].connections)
        gpu->crowded_at = gpu->serial;
}

/* Those of the streams whose closed gate another stream may be waiting behind. */
static uint64_t find_crowded(const struct gpu *gpu, uint64_t streams)
{
    uint64_t crowded = 0;
    for (; streams; streams &= streams - 1) {
        const struct stream *stream = &gpu->streams[__builtin_ctzll(streams)];
        if (CONTAINER(stream->operations.next, struct operation, link)->serial <= gpu->crowded_at &&
            !atomic_load(stream->queue->gate))
            crowded |= streams & -streams;
    }
    return crowded;
}

static void drain(struct gpu *gpu, uint64_t streams, bool finishes_interrupted)
{
    struct node *node = gpu->worker.node;
    queues_lock(node);
    for (; streams; streams &= streams - 1) {
        const struct stream *stream = &gpu->streams[__builtin_ctzll(streams)];
        stream->channel->is_draining |= finishes_interrupted;
        queue_open_gate(stream->queue);
    }
    queues_unlock(node);
}

/* While another thread waits in cudaFree for the held work, creating a mark blocks too, and the
 * warden sees that. */
static void probe(struct gpu *gpu)
{
    double now = clock_now();
    void *mark = NULL;
    if (now < gpu->next_probe)
        return;
    gpu->next_probe = now + PROBE_INTERVAL;
    if (!gpu->driver->mark_create(false, &mark))
        gpu->driver->mark_destroy(mark);
}

void gpu_watch_gates(struct gpu *gpu)
{
    uint64_t held = gpu->suspended ? held_streams(gpu) : 0;
    int moving = gpu->in_flight;
    for (uint64_t streams = held; streams; streams &= streams - 1)
        moving -= gpu->streams[__builtin_ctzll(streams)].length;
    atomic_store_explicit(&gpu->is_busy, moving > 0, memory_order_relaxed);
    if (!held)
        return;
    /* Only the held work can give up the memory, or the streams, that a job lacks. */
    if (gpu->is_starved && moving == 0)
        drain(gpu, held, true);
    uint64_t crowded = find_crowded(gpu, held);
    if (crowded)
        drain(gpu, crowded, false);
    probe(gpu);
}
