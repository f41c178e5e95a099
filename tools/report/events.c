/* Checks each event of a trace, and keeps what the report needs of it. */
#include "report/events.h"
#include "common/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* About 30 years in microseconds, and more than any count. It keeps every sum finite. */
static const double LARGEST = 1e15;

/* Makes room for one more item. An array's room is its count rounded up to a power of two. */
static void *grow(void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    return count <= INT32_MAX ? reallocarray(items, count ? 2 * count : 1, size) : NULL;
}

static void blame_key(struct reader *reader, const char *key)
{
    if (!reader->bad_key)
        reader->bad_key = key;
}

static double number_at(struct reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    if (json_is_number(value) && number >= 0 && number <= LARGEST)
        return number;
    blame_key(reader, key);
    return 0;
}

static int index_at(struct reader *reader, const json_t *object, const char *key, size_t limit)
{
    double number = number_at(reader, object, key);
    if (number < (double)limit && number == floor(number))
        return (int)number;
    blame_key(reader, key);
    return 0;
}

static json_t *string_at(struct reader *reader, const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (!json_is_string(value))
        blame_key(reader, key);
    return value;
}

static uint64_t id_in(struct reader *reader, const json_t *value, const char *key)
{
    if (json_integer_value(value) < 1)
        blame_key(reader, key);
    return (uint64_t)json_integer_value(value);
}

/* The position of the key's text among `words`, or -1. */
static int choice_at(const json_t *object, const char *key, const char *words)
{
    const char *word = json_string_value(json_object_get(object, key));
    return word ? word_position(words, '|', word, strlen(word)) : -1;
}

/* The rank of an event that must belong to the current one. */
static int rank_at(struct reader *reader, const json_t *event)
{
    int rank = index_at(reader, event, "pid", reader->trace->rank_count);
    if ((size_t)rank + 1 != reader->ranks_seen)
        blame_key(reader, "pid");
    return rank;
}

/* The place in `rows` that one of the reader's tables has for the current rank, or -1. */
static int64_t find_row(const struct reader *reader, uint32_t entry)
{
    bool is_current =
        entry && (size_t)reader->trace->rows[entry - 1].rank + 1 == reader->ranks_seen;
    return is_current ? (int64_t)entry - 1 : -1;
}

static outcome add_rank(struct reader *reader, const json_t *event, json_t *args)
{
    struct trace *trace = reader->trace;
    size_t rank = (size_t)index_at(reader, event, "pid", trace->rank_count);
    if (rank != reader->ranks_seen)
        blame_key(reader, "pid");
    if (reader->bad_key)
        return OUTCOME_OK;
    reader->ranks_seen++;
    trace->ranks[rank] = (struct rank){
        .host = json_incref(string_at(reader, args, "host")),
        .cpu_workers = index_at(reader, args, "cpu_workers", MOST_ROWS),
        .gpus = index_at(reader, args, "gpus", MOST_ROWS),
        .is_crowded = json_is_true(json_object_get(args, "crowded")),
        .lacks_multiple = choice_at(args, "thread_level", "single|funneled|serialized") >= 0,
        .balances = choice_at(json_object_get(args, "settings"), "cluster.balancer", "none") < 0};
    if (trace->ranks[rank].cpu_workers == 0)
        blame_key(reader, "cpu_workers");
    trace->clock_error = fmax(trace->clock_error, number_at(reader, args, "clock_error"));
    trace->window_full += number_at(reader, args, "window_full");
    string_at(reader, args, "policy");
    if (rank == 0)
        trace->first_rank = json_incref(args);
    return OUTCOME_OK;
}

static outcome add_row(struct reader *reader, const json_t *event, const json_t *args)
{
    struct trace *trace = reader->trace;
    struct row *rows = grow(trace->rows, trace->row_count, sizeof *rows);
    if (!rows)
        return OUT_OF_MEMORY();
    trace->rows = rows;
    int kind = choice_at(args, "kind", "cpu|stream|copy");
    uint32_t place = (uint32_t)trace->row_count++;
    rows[place] = (struct row){.name = json_incref(string_at(reader, args, "name")),
                               .rank = rank_at(reader, event),
                               .kind = kind < 0 ? ROW_OTHER : (enum row_kind)kind,
                               .worker = place};
    reader->row_of_tid[index_at(reader, event, "tid", MOST_ROWS)] = place + 1;
    if (kind == ROW_STREAM) {
        size_t gpus = (size_t)trace->ranks[rows[place].rank].gpus;
        uint32_t *entry = &reader->row_of_gpu[index_at(reader, args, "gpu", gpus)];
        if (find_row(reader, *entry) < 0)
            *entry = place + 1;
        rows[place].worker = *entry - 1;
        rows[*entry - 1].streams++;
    }
    return OUTCOME_OK;
}

static outcome add_load(struct reader *reader, const json_t *event, const json_t *args)
{
    struct trace *trace = reader->trace;
    struct load *loads = grow(trace->loads, trace->load_count, sizeof *loads);
    if (!loads)
        return OUT_OF_MEMORY();
    trace->loads = loads;
    loads[trace->load_count++] = (struct load){.time = number_at(reader, event, "ts"),
                                               .milliseconds = number_at(reader, args, "ms"),
                                               .rank = rank_at(reader, event)};
    return OUTCOME_OK;
}

static outcome find_kernel(struct reader *reader, json_t *name, uint16_t *kernel)
{
    json_t *kernels = reader->trace->kernels;
    const json_t *place = json_object_get(reader->kernel_places, json_string_value(name));
    size_t count = json_array_size(kernels);
    *kernel = (uint16_t)(place                  ? (size_t)json_integer_value(place)
                         : count < MOST_KERNELS ? count
                                                : MOST_KERNELS);
    if (*kernel < count)
        return OUTCOME_OK;
    bool has_failed = count == MOST_KERNELS
                          ? json_array_append_new(kernels, json_string("(further kernels)"))
                          : json_array_append(kernels, name) ||
                                json_object_set_new(reader->kernel_places, json_string_value(name),
                                                    json_integer(*kernel));
    return has_failed ? OUT_OF_MEMORY() : OUTCOME_OK;
}

static outcome add_links(struct reader *reader, const json_t *args, struct span *span)
{
    struct trace *trace = reader->trace;
    const json_t *after = json_object_get(args, "after");
    if (after && !json_is_array(after))
        blame_key(reader, "after");
    span->id = id_in(reader, json_object_get(args, "id"), "id");
    span->first_link = (uint32_t)trace->link_count;
    for (; span->link_count < json_array_size(after); span->link_count++) {
        uint64_t *links = grow(trace->links, trace->link_count, sizeof *links);
        if (!links)
            return OUT_OF_MEMORY();
        trace->links = links;
        links[trace->link_count++] =
            id_in(reader, json_array_get(after, span->link_count), "after");
    }
    return OUTCOME_OK;
}

static void take_task(struct reader *reader, const json_t *args, struct span *span)
{
    span->submitted = fmin(span->start, number_at(reader, args, "submitted"));
    span->ready = fmin(span->start, number_at(reader, args, "ready"));
    span->is_movable = json_is_true(json_object_get(args, "movable"));
    span->has_failed = json_is_true(json_object_get(args, "failed"));
    if (json_object_get(args, "predicted"))
        span->predicted = (float)number_at(reader, args, "predicted");
    if (json_object_get(args, "home"))
        span->peer = index_at(reader, args, "home", reader->trace->rank_count);
}

/* Without these times, the task counts as never having been ready here. */
static void take_departure(struct reader *reader, const json_t *args, struct span *span)
{
    if (json_object_get(args, "submitted"))
        span->submitted = fmin(span->start, number_at(reader, args, "submitted"));
    span->ready = json_object_get(args, "ready")
                      ? fmin(span->start, number_at(reader, args, "ready"))
                      : span->start;
}

static outcome take_args(struct reader *reader, const json_t *args, struct span *span)
{
    enum span_kind kind = span->kind;
    if (kind == SPAN_TASK)
        take_task(reader, args, span);
    if (kind == SPAN_MIGRATION || kind == SPAN_RETURN)
        take_departure(reader, args, span);
    if (kind == SPAN_COPY || kind == SPAN_SEND || kind == SPAN_RECEIVE)
        span->bytes = number_at(reader, args, "bytes");
    if (kind == SPAN_SEND || kind == SPAN_RECEIVE || kind == SPAN_MIGRATION || kind == SPAN_RETURN)
        span->peer = index_at(reader, args, "peer", reader->trace->rank_count);
    bool has_id = kind != SPAN_PART && kind != SPAN_COPY && kind != SPAN_RETURN;
    return has_id ? add_links(reader, args, span) : OUTCOME_OK;
}

static outcome add_span(struct reader *reader, const json_t *event, const json_t *args)
{
    struct trace *trace = reader->trace;
    int kind = choice_at(event, "cat", "task|part|copy|send|receive|migration|return");
    if (kind < 0)
        return OUTCOME_OK;
    rank_at(reader, event);
    int64_t row = find_row(reader, reader->row_of_tid[index_at(reader, event, "tid", MOST_ROWS)]);
    json_t *name = string_at(reader, event, "name");
    double start = number_at(reader, event, "ts");
    struct span span = {.start = start,
                        .end = start + number_at(reader, event, "dur"),
                        .submitted = start,
                        .row = (uint32_t)row,
                        .peer = NO_RANK,
                        .kind = (uint8_t)kind};
    if (row < 0 || (runs_kernel(&span) && trace->rows[row].kind > ROW_STREAM))
        blame_key(reader, "tid");
    outcome result = take_args(reader, args, &span);
    if (!result && !reader->bad_key && runs_kernel(&span))
        result = find_kernel(reader, name, &span.kernel);
    if (result)
        return result;
    struct span *spans = grow(trace->spans, trace->span_count, sizeof *spans);
    if (!spans)
        return OUT_OF_MEMORY();
    trace->spans = spans;
    spans[trace->span_count++] = span;
    return OUTCOME_OK;
}

outcome event_add(struct reader *reader, const json_t *event)
{
    json_t *args = json_object_get(event, "args");
    if (choice_at(event, "ph", "X") == 0)
        return add_span(reader, event, args);
    if (choice_at(event, "ph", "C") == 0 && choice_at(event, "name", "load") == 0)
        return add_load(reader, event, args);
    if (choice_at(event, "ph", "M") == 0 && choice_at(event, "name", "covey_rank") == 0)
        return add_rank(reader, event, args);
    if (choice_at(event, "ph", "M") == 0 && choice_at(event, "name", "thread_name") == 0)
        return add_row(reader, event, args);
    string_at(reader, event, "ph");
    return OUTCOME_OK;
}
