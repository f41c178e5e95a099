/* It shares no code with the writer. */
#include "trace/reading.h"
#include "base/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In microseconds. */
static const double ROUNDING = 0.002;

struct key {
    char text[48];
};

json_t *field(const json_t *event, const char *key)
{
    json_t *value = json_object_get(event, key);
    return value ? value : json_object_get(json_object_get(event, "args"), key);
}

double number_of(const json_t *event, const char *key)
{
    assert_true(json_is_number(field(event, key)));
    return json_number_value(field(event, key));
}

const char *text_of(const json_t *event, const char *key)
{
    assert_true(json_is_string(field(event, key)));
    return json_string_value(field(event, key));
}

bool is_a(const json_t *span, const char *category)
{
    return strcmp(text_of(span, "cat"), category) == 0;
}

double end_of(const json_t *span)
{
    return number_of(span, "ts") + number_of(span, "dur");
}

static struct key key_of_id(const char *prefix, const json_t *id)
{
    struct key key;
    assert_true(json_integer_value(id) > 0);
    snprintf(key.text, sizeof key.text, "%s%" JSON_INTEGER_FORMAT, prefix, json_integer_value(id));
    return key;
}

static struct key key_of_row(const json_t *event)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%d %d", (int)number_of(event, "pid"),
             (int)number_of(event, "tid"));
    return key;
}

json_t *row_of(const struct reading *reading, const json_t *span)
{
    return json_object_get(reading->rows, key_of_row(span).text);
}

static json_t *span_with(const struct reading *reading, const json_t *id)
{
    return json_object_get(reading->by_id, key_of_id("", id).text);
}

size_t count_spans(const struct reading *reading, const char *category, const char *name, int rank)
{
    size_t count = 0;
    json_t *span;
    JSON_EACH (span, reading->spans)
        count += is_a(span, category) && (!name || strcmp(text_of(span, "name"), name) == 0) &&
                 (rank < 0 || number_of(span, "pid") == rank);
    return count;
}

json_t *task_named(const struct reading *reading, const char *name)
{
    assert_int_equal(count_spans(reading, "task", name, -1), 1);
    json_t *span;
    JSON_EACH (span, reading->spans)
        if (is_a(span, "task") && strcmp(text_of(span, "name"), name) == 0)
            break;
    return span;
}

json_t *earlier(const struct reading *reading, const json_t *span, const char *category)
{
    json_t *found = NULL;
    json_t *id;
    JSON_EACH (id, field(span, "after"))
        if (span_with(reading, id) && is_a(span_with(reading, id), category))
            found = span_with(reading, id);
    return found;
}

bool is_after(const json_t *span, const json_t *other)
{
    int count = 0;
    json_t *id;
    JSON_EACH (id, field(span, "after"))
        count += json_equal(id, field(other, "id"));
    assert_true(count <= 1);
    return count;
}

static void add_once(json_t *object, struct key key, json_t *value)
{
    assert_null(json_object_get(object, key.text));
    assert_int_equal(json_object_set(object, key.text, value), 0);
}

static void take_event(struct reading *reading, json_t *event)
{
    const char *phase = text_of(event, "ph");
    const char *name = text_of(event, "name");
    if (*phase == 'M' && strcmp(name, "process_name") == 0)
        return;
    if (*phase == 'M' && strcmp(name, "covey_rank") == 0)
        json_array_append(reading->ranks, field(event, "args"));
    assert_int_equal(number_of(event, "pid"), json_array_size(reading->ranks) - 1);
    if (*phase != 'M')
        assert_true(number_of(event, "ts") >= 0 && number_of(event, "ts") <= reading->duration);
    if (*phase == 'M' && strcmp(name, "thread_name") == 0)
        add_once(reading->rows, key_of_row(event), field(event, "args"));
    if (*phase == 's' || *phase == 'f')
        add_once(reading->arrows, key_of_id(phase, field(event, "id")), event);
    if (*phase == 'C')
        json_array_append(reading->loads, event);
    if (*phase != 'X')
        return;
    assert_non_null(row_of(reading, event));
    json_array_append(reading->spans, event);
    if (field(event, "id"))
        add_once(reading->by_id, key_of_id("", field(event, "id")), event);
}

static void read_lines(struct reading *reading, FILE *file)
{
    char *line = NULL;
    size_t capacity = 0;
    assert_true(getline(&line, &capacity, file) > 0);
    for (bool has_more = true; has_more;) {
        ssize_t length = getline(&line, &capacity, file);
        assert_true(length > 2);
        has_more = line[length - 2] == ',';
        json_t *event =
            json_loadb(line, (size_t)length - 1 - has_more, JSON_REJECT_DUPLICATES, NULL);
        assert_non_null(event);
        take_event(reading, event);
        json_decref(event);
    }
    assert_true(getline(&line, &capacity, file) > 0);
    assert_string_equal(line, "]}\n");
    free(line);
}

static int compare_places(const void *one, const void *other)
{
    const char *keys[] = {"pid", "tid", "ts", "dur"};
    for (size_t i = 0; i < COUNT(keys); i++) {
        double gap =
            number_of(*(json_t *const *)one, keys[i]) - number_of(*(json_t *const *)other, keys[i]);
        if (gap != 0)
            return gap < 0 ? -1 : 1;
    }
    return 0;
}

static void check_rows(const struct reading *reading)
{
    size_t count = json_array_size(reading->spans);
    json_t **spans = calloc(count + 1, sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        spans[i] = json_array_get(reading->spans, i);
    qsort(spans, count, sizeof(json_t *), compare_places);
    for (size_t i = 0; i < count; i++) {
        assert_true(number_of(spans[i], "dur") >= 0);
        assert_true(end_of(spans[i]) <= reading->duration + ROUNDING);
        if (i && row_of(reading, spans[i]) == row_of(reading, spans[i - 1]))
            assert_true(end_of(spans[i - 1]) <= number_of(spans[i], "ts") + ROUNDING / 4);
    }
    free(spans);
}

static bool is_on_stream(const struct reading *reading, const json_t *span)
{
    return strcmp(text_of(row_of(reading, span), "kind"), "stream") == 0;
}

static double clock_error(const struct reading *reading, const json_t *span)
{
    const json_t *rank = json_array_get(reading->ranks, (size_t)number_of(span, "pid"));
    return number_of(rank, "clock_error") +
           (is_on_stream(reading, span) ? GPU_CLOCK_ERROR : ROUNDING);
}

static void check_arrow(const struct reading *reading, const json_t *from, const json_t *to)
{
    const json_t *spans[] = {from, to};
    for (int i = 0; i < 2; i++) {
        const json_t *end =
            json_object_get(reading->arrows, key_of_id(i ? "f" : "s", field(from, "id")).text);
        assert_non_null(end);
        assert_ptr_equal(row_of(reading, end), row_of(reading, spans[i]));
        assert_true(json_equal(field(end, "ts"), field(spans[i], "ts")));
    }
    assert_true(number_of(from, "peer") == number_of(to, "pid"));
    assert_true(number_of(from, "pid") == number_of(to, is_a(to, "task") ? "home" : "peer"));
    const char *same = is_a(to, "task") ? "name" : "bytes";
    assert_true(json_equal(field(from, same), field(to, same)));
}

static void check_order(const struct reading *reading, const json_t *span, bool has_failures)
{
    json_t *id;
    JSON_EACH (id, field(span, "after")) {
        const json_t *other = span_with(reading, id);
        assert_true(other ? is_after(span, other) : has_failures);
        if (other && !is_on_stream(reading, other))
            assert_true(end_of(other) <= number_of(span, "ts") + clock_error(reading, span) +
                                             clock_error(reading, other));
    }
    if (is_a(span, "task") || is_a(span, "migration") || is_a(span, "return"))
        assert_true(number_of(span, "submitted") <= number_of(span, "ready") &&
                    number_of(span, "ready") <= number_of(span, "ts") + clock_error(reading, span));
    if (!is_a(span, "receive") && !field(span, "home"))
        return;
    const json_t *cause = span_with(reading, json_array_get(field(span, "after"), 0));
    assert_true(cause ? is_a(cause, is_a(span, "task") ? "migration" : "send") : has_failures);
    if (cause)
        check_arrow(reading, cause, span);
}

/* Takes away the spans whose predecessors have gone. Those of a cycle would stay. */
static void check_no_cycle(const struct reading *reading)
{
    json_t *left = json_copy(reading->by_id);
    for (size_t before = SIZE_MAX; json_object_size(left) < before;) {
        before = json_object_size(left);
        const char *key;
        json_t *span;
        void *next;
        json_object_foreach_safe (left, next, key, span) {
            bool waits = false;
            json_t *id;
            JSON_EACH (id, field(span, "after"))
                waits |= json_object_get(left, key_of_id("", id).text) != NULL;
            if (!waits)
                json_object_del(left, key);
        }
    }
    assert_int_equal(json_object_size(left), 0);
    json_decref(left);
}

struct reading reading_load(const char *path)
{
    json_t *whole = json_load_file(path, 0, NULL);
    assert_non_null(whole);
    assert_int_equal(number_of(whole, "covey_trace_version"), 1);
    struct reading reading = {number_of(whole, "duration"),
                              json_array(),
                              json_object(),
                              json_array(),
                              json_object(),
                              json_object(),
                              json_array()};
    FILE *file = fopen(path, "r");
    read_lines(&reading, file);
    fclose(file);
    assert_int_equal(json_array_size(reading.ranks), number_of(whole, "ranks"));
    json_decref(whole);
    bool has_failures = false;
    json_t *span;
    JSON_EACH (span, reading.spans)
        has_failures |= json_is_true(field(span, "failed"));
    JSON_EACH (span, reading.spans)
        check_order(&reading, span, has_failures);
    check_rows(&reading);
    check_no_cycle(&reading);
    return reading;
}

void reading_free(struct reading *reading)
{
    json_t *parts[] = {reading->ranks, reading->rows,   reading->spans,
                       reading->by_id, reading->arrows, reading->loads};
    for (size_t i = 0; i < COUNT(parts); i++)
        json_decref(parts[i]);
    *reading = (struct reading){0};
}
