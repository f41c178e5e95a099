/* Reads a trace's outer object, so that only one event at a time exists as a JSON tree. */
#include "report/events.h"
#include "report/stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "covey_trace_version"

enum { VERSION = 1 };

struct reading {
    struct input input;
    bool has_version;
    struct reader reader;
};

static outcome refuse_foreign(const struct input *input)
{
    return BAD_INPUT(input, "not a trace from --trace or trace.file, which has \"" VERSION_KEY
                            "\" and \"ranks\" before its \"traceEvents\"");
}

static outcome take_version(struct reading *reading, json_int_t version)
{
    reading->has_version = true;
    if (version > VERSION)
        return BAD_INPUT(&reading->input,
                         "the trace has version %lld, and this program reads version %d; "
                         "use the covey-report of the Covey that wrote it",
                         version, VERSION);
    return version == VERSION ? OUTCOME_OK
                              : BAD_INPUT(&reading->input, "\"" VERSION_KEY "\" is wrong");
}

static outcome take_ranks(const struct input *input, json_int_t ranks, struct trace *trace)
{
    if (ranks < 1 || ranks > MOST_RANKS || trace->ranks)
        return BAD_INPUT(input, "\"ranks\" must be one whole number from 1 to %d", MOST_RANKS);
    trace->ranks = calloc((size_t)ranks, sizeof *trace->ranks);
    if (!trace->ranks)
        return OUT_OF_MEMORY();
    trace->rank_count = (size_t)ranks;
    return OUTCOME_OK;
}

static outcome read_event(struct input *input, struct reader *reader)
{
    json_t *event;
    outcome result = stream_value(input, &event);
    if (!result)
        result = event_add(reader, event);
    json_decref(event);
    if (!result && reader->bad_key)
        return BAD_INPUT(input, "the event's \"%s\" is missing or wrong", reader->bad_key);
    return result;
}

static outcome read_events(struct reading *reading)
{
    struct input *input = &reading->input;
    if (!reading->has_version || !reading->reader.trace->ranks)
        return refuse_foreign(input);
    int mark;
    outcome result = stream_mark(input, "[", &mark);
    while (!result && mark != ']') {
        result = read_event(input, &reading->reader);
        if (!result)
            result = stream_mark(input, ",]", &mark);
    }
    return result;
}

static outcome read_field(struct reading *reading, const char *key)
{
    struct trace *trace = reading->reader.trace;
    json_t *value;
    outcome result = stream_value(&reading->input, &value);
    if (result)
        return result;
    if (strcmp(key, VERSION_KEY) == 0)
        result = take_version(reading, json_integer_value(value));
    else if (strcmp(key, "ranks") == 0)
        result = take_ranks(&reading->input, json_integer_value(value), trace);
    else if (strcmp(key, "duration") == 0)
        trace->duration = json_number_value(value);
    json_decref(value);
    return result;
}

static outcome read_member(struct reading *reading)
{
    json_t *name;
    int mark;
    outcome result = stream_value(&reading->input, &name);
    const char *key = json_string_value(name);
    if (!result)
        result = key ? stream_mark(&reading->input, ":", &mark) : refuse_foreign(&reading->input);
    if (!result)
        result = strcmp(key, "traceEvents") == 0 ? read_events(reading) : read_field(reading, key);
    json_decref(name);
    return result;
}

static outcome read_object(struct reading *reading)
{
    struct input *input = &reading->input;
    int mark;
    outcome result = stream_peek(input, &mark);
    if (result || mark == EOF)
        return result ? result : BAD_INPUT(input, "the file is empty");
    result = mark == '{' ? stream_mark(input, "{", &mark) : refuse_foreign(input);
    while (!result && mark != '}') {
        result = read_member(reading);
        if (!result)
            result = stream_mark(input, ",}", &mark);
    }
    return result;
}

static outcome check_end(struct input *input, const struct reader *reader)
{
    if (reader->ranks_seen == 0)
        return refuse_foreign(input);
    if (reader->ranks_seen < reader->trace->rank_count)
        return BAD_INPUT(input, "the trace lacks rank %zu", reader->ranks_seen);
    int byte;
    outcome result = stream_peek(input, &byte);
    return !result && byte != EOF ? BAD_INPUT(input, "text after the end of the trace") : result;
}

static void find_extent(struct trace *trace)
{
    trace->start = trace->span_count ? INFINITY : 0;
    for (size_t i = 0; i < trace->span_count; i++) {
        trace->start = fmin(trace->start, trace->spans[i].submitted);
        trace->end = fmax(trace->end, trace->spans[i].end);
    }
    trace->end = fmax(trace->end, trace->start + 1);
}

outcome trace_read(const char *name, struct trace *trace)
{
    *trace = (struct trace){.name = name, .kernels = json_array()};
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return OUT_OF_MEMORY();
    struct input *input = &reading->input;
    struct reader *reader = &reading->reader;
    reader->trace = trace;
    reader->kernel_places = json_object();
    outcome result =
        trace->kernels && reader->kernel_places ? input_open(input, name) : OUT_OF_MEMORY();
    input->line = 1;
    if (!result)
        result = input_skip_mark(input);
    if (!result)
        result = read_object(reading);
    if (!result)
        result = check_end(input, reader);
    find_extent(trace);
    input_close(input);
    json_decref(reader->kernel_places);
    free(reading);
    return result;
}

void trace_free(struct trace *trace)
{
    for (size_t i = 0; i < trace->rank_count; i++)
        json_decref(trace->ranks[i].host);
    for (size_t i = 0; i < trace->row_count; i++)
        json_decref(trace->rows[i].name);
    json_decref(trace->first_rank);
    json_decref(trace->kernels);
    free(trace->ranks);
    free(trace->rows);
    free(trace->spans);
    free(trace->links);
    free(trace->loads);
}
