/* Level 3. A task that asks for a covey_interrupt seals its stream: nothing goes behind it, and it
 * keeps its data, until it has run to its end. Each attempt at it is a pass with its own number,
 * so no flag is ever cleared and a late one is harmless. */
#include "base/clock.h"
#include "node/gpu_state.h"
#include "node/task.h"

/* On the device, for each stream. The flag has a line of its own, since every block reads it. */
struct interrupt_words {
    uint64_t stop;
    uint64_t has_stopped;
    uint64_t padding[14];
    uint64_t blocks_taken[COVEY_MAX_INTERRUPTS];
};

static _Atomic uint64_t *notice_of(const struct gpu *gpu, int stream)
{
    return (_Atomic uint64_t *)(void *)gpu->notices->ptr + stream;
}

covey_status gpu_prepare_interrupts(struct gpu *gpu)
{
    const struct device_driver *driver = gpu->driver;
    if (gpu->words)
        return COVEY_OK;
    /* The memory may hold the numbers of an earlier runtime, which these are all above. */
    gpu->passes = (uint64_t)(1e9 * clock_now());
    if (!gpu->notices)
        gpu->notices =
            host_memory_take(&gpu->worker.node->host_memory, MAX_STREAMS * sizeof(uint64_t));
    if (!gpu->notices || (!gpu->signals && driver->stream_create(NULL, 0, &gpu->signals)))
        return COVEY_ERROR_DEVICE;
    return driver->allocate(gpu->worker.view.cuda_device, MAX_STREAMS * sizeof *gpu->words,
                            (void **)&gpu->words);
}

void gpu_close_interrupts(struct gpu *gpu)
{
    if (gpu->signals)
        gpu->driver->stream_destroy(gpu->signals);
    if (gpu->words)
        gpu->driver->free(gpu->worker.view.cuda_device, gpu->words);
}

covey_interrupt covey_call_interrupt(const covey_call *call)
{
    struct invocation *invocation = (struct invocation *)call;
    struct operation *operation = call ? invocation->operation : NULL;
    const covey_queue *queue = operation ? job_queue(operation->job) : NULL;
    if (!queue || queue->level < COVEY_LEVEL_INTERRUPT)
        return (covey_interrupt){0};
    /* A launch that ignored the flag would overtake the blocks that were left before it. */
    if (invocation->interrupts == COVEY_MAX_INTERRUPTS && !operation->job->failed)
        task_fail(operation->job, FAIL(COVEY_ERROR_STATE, "it has over %d interruptible launches",
                                       COVEY_MAX_INTERRUPTS));
    if (operation->job->failed)
        return (covey_interrupt){0};
    struct gpu *gpu = (struct gpu *)queue->node->workers[call->worker];
    struct interrupt_words *words = &gpu->words[operation->stream];
    uint64_t *counter = &words->blocks_taken[invocation->interrupts];
    if (invocation->interrupts++ == 0)
        operation->pass = ++gpu->passes;
    if (!operation->is_interrupted && gpu->driver->write(call->stream, counter, 0))
        task_fail(operation->job, COVEY_ERROR_DEVICE);
    gpu->sealed |= stream_bit(operation->stream);
    return (covey_interrupt){.blocks_taken = counter,
                             .stop = &words->stop,
                             .has_stopped = &words->has_stopped,
                             .host_notice = (uint64_t *)notice_of(gpu, operation->stream),
                             .pass = operation->pass};
}

bool gpu_note_interruption(struct gpu *gpu, struct operation *operation)
{
    if (operation->job->failed || atomic_load(notice_of(gpu, operation->stream)) != operation->pass)
        return false;
    operation->is_interrupted = true;
    operation->is_sample = false;
    queue_note_interruption(job_queue(operation->job));
    return true;
}

void gpu_tend_interrupts(struct gpu *gpu)
{
    for (uint64_t streams = gpu->sealed; streams; streams &= streams - 1) {
        int index = __builtin_ctzll(streams);
        struct stream *stream = &gpu->streams[index];
        struct operation *last = CONTAINER(stream->operations.previous, struct operation, link);
        bool is_suspended = gpu_holds_back(gpu, stream->queue);
        stream->channel->is_draining &= is_suspended;
        bool is_to_stop = is_suspended && !stream->channel->is_draining;
        if (last->is_interrupted && !is_to_stop) {
            gpu_relaunch(gpu, last);
        } else if (is_to_stop && stream->stopped_pass != last->pass) {
            /* Should this fail, the kernel merely runs to its end. */
            gpu->driver->write(gpu->signals, &gpu->words[index].stop, last->pass);
            stream->stopped_pass = last->pass;
        }
    }
}
