/* Gives channels their streams when they are first used, and takes them back. */
#include "node/gpu_state.h"

void gpu_post_bay(struct gpu *gpu, struct bay *bay)
{
    inbox_post(&gpu->posted_bays, &bay->posting);
    worker_wake(&gpu->worker);
}

void gpu_retire_bay(struct gpu *gpu, struct bay *bay)
{
    atomic_store(&bay->is_retired, true);
    worker_wake(&gpu->worker);
}

static void close_stream(struct gpu *gpu, int index)
{
    struct stream *stream = &gpu->streams[index];
    resources_free(&stream->resources);
    if (!stream->queue || stream->handle != stream->queue->stream)
        gpu->driver->stream_destroy(stream->handle);
    stream->channel->streams &= ~stream_bit(index);
    gpu->gated &= ~stream_bit(index);
    bool was_last = stream->queue && !stream->channel->streams;
    covey_queue *queue = stream->queue;
    stream->handle = NULL;
    stream->channel = NULL;
    stream->queue = NULL;
    if (was_last && atomic_fetch_sub(&queue->channels, 1) == 1)
        seat_wake_callers(gpu->worker.node);
}

static void close_channel(struct gpu *gpu, const struct channel *channel)
{
    while (channel->streams)
        close_stream(gpu, __builtin_ctzll(channel->streams));
}

/* An unused place for a stream, or NO_STREAM. */
static int find_vacancy(struct gpu *gpu)
{
    int index = FIRST_COMPUTE_STREAM;
    while (index < gpu->stream_count && gpu->streams[index].channel)
        index++;
    if (index == MAX_STREAMS)
        return NO_STREAM;
    if (index == gpu->stream_count)
        list_init(&gpu->streams[gpu->stream_count++].operations);
    return index;
}

static int evict_idle_channel(struct gpu *gpu)
{
    for (int i = FIRST_COMPUTE_STREAM; i < gpu->stream_count; i++) {
        const struct channel *channel = gpu->streams[i].channel;
        if (channel != &gpu->whole.ordinary && channel->launched == 0) {
            close_channel(gpu, channel);
            return i;
        }
    }
    return NO_STREAM;
}

static bool is_wrapped(const struct gpu *gpu, const struct bay *bay, const covey_queue *queue)
{
    return queue && queue->stream && bay == &gpu->whole && queue->device == gpu_memory(gpu);
}

static covey_status open_stream(struct gpu *gpu, struct bay *bay, covey_queue *queue, int index)
{
    struct stream *stream = &gpu->streams[index];
    if (is_wrapped(gpu, bay, queue))
        stream->handle = queue->stream;
    else if (gpu->driver->stream_create(bay->partition, queue ? queue->stream_priority : 0,
                                        &stream->handle))
        return COVEY_ERROR_DEVICE;
    stream->channel = channel_of(bay, queue);
    stream->queue = queue;
    if (queue && !stream->channel->streams)
        atomic_fetch_add(&queue->channels, 1);
    stream->channel->streams |= stream_bit(index);
    gpu->gated |= queue && queue->gate ? stream_bit(index) : 0;
    return queue && queue->level == COVEY_LEVEL_INTERRUPT ? gpu_prepare_interrupts(gpu) : COVEY_OK;
}

enum attempt gpu_open_channel(struct gpu *gpu, struct bay *bay, covey_queue *queue)
{
    const struct channel *channel = channel_of(bay, queue);
    int wanted = queue && queue->streams < bay->streams ? queue->streams : bay->streams;
    for (int i = 0; i < (is_wrapped(gpu, bay, queue) ? 1 : wanted); i++) {
        int index = find_vacancy(gpu);
        if (index == NO_STREAM && i == 0)
            index = evict_idle_channel(gpu);
        if (index == NO_STREAM)
            break;
        if (open_stream(gpu, bay, queue, index)) {
            close_channel(gpu, channel);
            return ATTEMPT_FAILED;
        }
    }
    return channel->streams ? ATTEMPT_DONE : ATTEMPT_STARVED;
}

static void close_bay(struct gpu *gpu, struct bay *bay)
{
    close_channel(gpu, &bay->ordinary);
    for (int slot = 0; slot < QUEUE_SLOTS; slot++)
        close_channel(gpu, &bay->channels[slot]);
    if (bay->last_end)
        gpu->driver->mark_destroy(bay->last_end);
    list_remove(&bay->link);
    if (bay != &gpu->whole)
        bay_free(gpu->worker.node, bay);
}

static void adopt_bays(struct gpu *gpu)
{
    for (struct fifo posted = inbox_take(&gpu->posted_bays); posted.first;)
        list_append(&gpu->bays, &CONTAINER(fifo_pop(&posted), struct bay, posting)->link);
}

void gpu_tend_channels(struct gpu *gpu)
{
    adopt_bays(gpu);
    queue_set ending = atomic_load(&gpu->worker.node->queues.ending);
    LIST_EACH (link, &gpu->bays) {
        struct bay *bay = CONTAINER(link, struct bay, link);
        for (queue_set rest = ending; rest; rest &= rest - 1)
            if (bay->channels[__builtin_ctz(rest)].launched == 0)
                close_channel(gpu, &bay->channels[__builtin_ctz(rest)]);
        if (bay->jobs == 0 && atomic_load(&bay->is_retired))
            close_bay(gpu, bay);
    }
}

void gpu_close_channels(struct gpu *gpu)
{
    adopt_bays(gpu);
    LIST_EACH (link, &gpu->bays)
        close_bay(gpu, CONTAINER(link, struct bay, link));
}
