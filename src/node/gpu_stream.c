/* Operations on a GPU's streams: ordering them with marks, and seeing them end. */
#include "node/gpu_state.h"

#include <stdlib.h>

static struct operation *operation_of(struct list *link)
{
    return CONTAINER(link, struct operation, link);
}

covey_status gpu_streams_open(struct gpu *gpu)
{
    for (; gpu->stream_count < FIRST_COMPUTE_STREAM; gpu->stream_count++) {
        struct stream *stream = &gpu->streams[gpu->stream_count];
        list_init(&stream->operations);
        covey_status status = gpu->driver->stream_create(NULL, 0, &stream->handle);
        if (status)
            return status;
    }
    return gpu_open_channel(gpu, &gpu->whole, NULL) == ATTEMPT_DONE ? gpu_set_anchor(gpu)
                                                                    : COVEY_ERROR_DEVICE;
}

static void destroy_mark(const struct gpu *gpu, void *mark)
{
    if (mark)
        gpu->driver->mark_destroy(mark);
}

void gpu_streams_close(struct gpu *gpu)
{
    LIST_EACH (link, &gpu->spare_operations) {
        struct operation *operation = operation_of(link);
        destroy_mark(gpu, operation->untimed_end);
        destroy_mark(gpu, operation->start);
        destroy_mark(gpu, operation->end);
        free(operation);
    }
    destroy_mark(gpu, gpu->anchor.mark);
    for (int i = 0; i < gpu->stream_count && i < FIRST_COMPUTE_STREAM; i++)
        gpu->driver->stream_destroy(gpu->streams[i].handle);
}

static void wait_for(struct hazards *hazards, int stream, uint64_t serial)
{
    if (hazards->serials[stream] < serial)
        hazards->serials[stream] = serial;
}

void hazards_add(struct hazards *hazards, const struct gpu_replica *replica, unsigned mode)
{
    wait_for(hazards, replica->write_stream, replica->written);
    if (mode & COVEY_MODE_WRITE)
        for (uint64_t streams = replica->read_streams; streams; streams &= streams - 1)
            wait_for(hazards, __builtin_ctzll(streams), replica->read);
}

void operation_touch(const struct operation *operation, struct gpu_replica *replica, unsigned mode)
{
    if (mode & COVEY_MODE_WRITE) {
        replica->written = operation->serial;
        replica->write_stream = (uint8_t)operation->stream;
        replica->read_streams = 0;
    } else {
        replica->read = operation->serial;
        replica->read_streams |= (uint64_t)1 << operation->stream;
    }
}

static void *end_mark(const struct operation *operation)
{
    return operation->is_timed ? operation->end : operation->untimed_end;
}

/* Follows the last operation in flight on `other` whose serial is at most this one. */
static covey_status follow(struct gpu *gpu, int stream, int other, uint64_t serial)
{
    struct list *operations = &gpu->streams[other].operations;
    if (list_is_empty(operations) || operation_of(operations->next)->serial > serial)
        return COVEY_OK;
    /* Hazards are rough, and gpu_is_gated has found no real one. */
    if ((gpu->gated & stream_bit(other)) && gpu->streams[other].queue != gpu->streams[stream].queue)
        return COVEY_OK;
    struct list *link = operations->previous;
    while (operation_of(link)->serial > serial)
        link = link->previous;
    return gpu->driver->follow(gpu->streams[stream].handle, end_mark(operation_of(link)));
}

static covey_status pass_gate(const struct gpu *gpu, int index)
{
    const struct stream *stream = &gpu->streams[index];
    return gpu->gated & stream_bit(index)
               ? gpu->driver->gate(stream->handle, (const void *)stream->queue->gate)
               : COVEY_OK;
}

/* It stays among the spare ones until nothing more can fail. */
static struct operation *spare_operation(struct gpu *gpu, bool is_timed)
{
    if (list_is_empty(&gpu->spare_operations)) {
        struct operation *fresh = calloc(1, sizeof *fresh);
        if (!fresh)
            return FAIL(NULL, "no memory to track the GPU's work");
        list_append(&gpu->spare_operations, &fresh->link);
    }
    struct operation *operation = operation_of(gpu->spare_operations.previous);
    void **end = is_timed ? &operation->end : &operation->untimed_end;
    if (!*end && gpu->driver->mark_create(is_timed, end))
        return NULL;
    if (is_timed && !operation->start && gpu->driver->mark_create(true, &operation->start))
        return NULL;
    return operation;
}

struct operation *operation_begin(struct gpu *gpu, int stream, const struct hazards *hazards,
                                  bool is_sample)
{
    bool is_timed = is_sample || gpu->worker.node->config.trace;
    struct operation *operation = spare_operation(gpu, is_timed);
    if (!operation)
        return NULL;
    for (int other = 0; other < gpu->stream_count; other++)
        if (other != stream && follow(gpu, stream, other, hazards->serials[other]))
            return NULL;
    if (pass_gate(gpu, stream) ||
        (is_timed && gpu->driver->mark(gpu->streams[stream].handle, operation->start)))
        return NULL;
    list_remove(&operation->link);
    operation->serial = ++gpu->serial;
    operation->stream = stream;
    operation->is_timed = is_timed;
    operation->is_sample = is_sample;
    operation->job = NULL;
    operation->slice = NULL;
    operation->pass = 0;
    operation->is_interrupted = false;
    return operation;
}

void operation_extend(struct gpu *gpu, struct operation *operation)
{
    void *stream = gpu->streams[operation->stream].handle;
    operation->is_broken = gpu->driver->mark(stream, end_mark(operation)) != COVEY_OK;
}

void operation_end(struct gpu *gpu, struct operation *operation)
{
    struct stream *stream = &gpu->streams[operation->stream];
    operation_extend(gpu, operation);
    list_append(&stream->operations, &operation->link);
    stream->length++;
    gpu->in_flight++;
    if (gpu->gated)
        gpu_note_crowding(gpu);
}

static void complete(struct gpu *gpu, struct operation *operation, bool failed)
{
    bool is_traced = !failed && gpu->worker.node->config.trace;
    list_remove(&operation->link);
    gpu->streams[operation->stream].length--;
    gpu->in_flight--;
    if (is_traced)
        gpu_trace_operation(gpu, operation);
    if (operation->job)
        gpu_complete_kernel(gpu, operation, failed);
    else
        gpu_complete_copy(gpu, operation, failed);
    if (is_traced)
        gpu_renew_anchor(gpu, operation);
    list_append(&gpu->spare_operations, &operation->link);
}

static enum mark_state state_of(struct gpu *gpu, struct operation *operation)
{
    if (operation->is_broken)
        return FAIL(MARK_FAILED, "the GPU stopped");
    if (operation->is_interrupted)
        return MARK_PENDING;
    enum mark_state state = gpu->driver->poll(end_mark(operation));
    bool is_unfinished =
        state == MARK_REACHED && operation->pass && gpu_note_interruption(gpu, operation);
    return is_unfinished ? MARK_PENDING : state;
}

bool gpu_streams_poll(struct gpu *gpu)
{
    int before = gpu->in_flight;
    for (int i = 0; i < gpu->stream_count; i++) {
        while (gpu->streams[i].length) {
            struct operation *oldest = operation_of(gpu->streams[i].operations.next);
            enum mark_state state = state_of(gpu, oldest);
            if (state == MARK_PENDING)
                break;
            complete(gpu, oldest, state == MARK_FAILED);
        }
    }
    return gpu->in_flight < before;
}
