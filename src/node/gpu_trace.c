/* Puts a GPU's operations into the trace. Marks give only the time between them, so one of them,
 * the anchor, is tied to the host's clock. */
#include "base/clock.h"
#include "base/trace_json.h"
#include "node/gpu_state.h"
#include "node/tracing.h"

#include <math.h>

/* Marks give times as floats, which lose their microseconds some seconds from the anchor. */
static const double ANCHOR_LIFE = 1.0;
/* Two crystals differ by less than this. */
static const double GREATEST_DRIFT = 2e-4;

covey_status gpu_set_anchor(struct gpu *gpu)
{
    const struct device_driver *driver = gpu->driver;
    struct anchor *anchor = &gpu->anchor;
    if (driver->mark_create(true, &anchor->mark) ||
        driver->mark(gpu->streams[STREAM_IN].handle, anchor->mark))
        return COVEY_ERROR_DEVICE;
    enum mark_state state = MARK_PENDING;
    while (state == MARK_PENDING)
        state = driver->poll(anchor->mark);
    anchor->time = clock_now();
    anchor->least_lag = INFINITY;
    return state == MARK_REACHED ? COVEY_OK : COVEY_ERROR_DEVICE;
}

static int row_of(const struct gpu *gpu, int stream)
{
    return gpu->worker.node->cpu_count + (gpu_memory(gpu) - 1) * MAX_STREAMS + stream;
}

/* The clocks drift apart. An end that seems yet to come shows that the GPU's is ahead. If every end
 * in an anchor's life is seen late, it is behind, or this thread was slow to look. */
static double find_start(struct gpu *gpu, const struct operation *operation, double length)
{
    struct anchor *anchor = &gpu->anchor;
    double age = gpu->driver->elapsed(anchor->mark, operation->start);
    double lag = clock_now() - (anchor->time + age + length);
    anchor->time += fmin(lag, 0);
    anchor->least_lag = fmin(anchor->least_lag, fmax(lag, 0));
    return anchor->time + age;
}

void gpu_renew_anchor(struct gpu *gpu, struct operation *operation)
{
    struct anchor old = gpu->anchor;
    double age = gpu->driver->elapsed(old.mark, operation->start);
    if (age < ANCHOR_LIFE)
        return;
    gpu->anchor =
        (struct anchor){.mark = operation->start,
                        .time = old.time + age + fmin(old.least_lag, GREATEST_DRIFT * age),
                        .least_lag = INFINITY};
    operation->start = old.mark;
}

static enum span_kind kind_of_copy(const struct operation *operation)
{
    if (operation->to == COVEY_HOST)
        return SPAN_COPY_OUT;
    return operation->from == COVEY_HOST ? SPAN_COPY_IN : SPAN_COPY_ACROSS;
}

void gpu_trace_operation(struct gpu *gpu, const struct operation *operation)
{
    struct stream *stream = &gpu->streams[operation->stream];
    int row = row_of(gpu, operation->stream);
    double length = gpu->driver->elapsed(operation->start, operation->end);
    double found = find_start(gpu, operation, length);
    /* Neither rounding nor a correction may make a stream's spans overlap. */
    double start = fmax(found, stream->traced_until);
    double end = stream->traced_until = fmax(found + length, start);
    if (!operation->job)
        trace_add(gpu->worker.node->config.trace, (struct span){.kind = kind_of_copy(operation),
                                                                .bytes = operation->bytes,
                                                                .row = (uint16_t)row,
                                                                .start = start,
                                                                .end = end});
    else if (operation->job->span)
        tracing_note_times(operation->job, row, start, end);
}

size_t gpu_list_rows(const struct gpu *gpu, struct trace_row *rows)
{
    for (int i = 0; i < gpu->stream_count; i++) {
        struct trace_row *row = &rows[i];
        bool is_for_copies = i < FIRST_COMPUTE_STREAM;
        *row = (struct trace_row){.index = row_of(gpu, i),
                                  .kind = is_for_copies ? "copy" : "stream",
                                  .gpu = gpu_memory(gpu) - 1};
        if (is_for_copies)
            snprintf(row->name, sizeof row->name, "GPU %d %s", row->gpu,
                     i == STREAM_IN ? "in" : "out");
        else
            snprintf(row->name, sizeof row->name, "GPU %d stream %d", row->gpu,
                     i - FIRST_COMPUTE_STREAM);
    }
    return (size_t)gpu->stream_count;
}
