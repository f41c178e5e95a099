/* Reads a trace line by line, and asserts all that docs/traces.md promises of any trace. */
#ifndef TESTS_TRACE_READING_H
#define TESTS_TRACE_READING_H

#include <jansson.h>
#include <stdbool.h>

/* In microseconds: how far a GPU's times may be off. */
enum { GPU_CLOCK_ERROR = 100 };

struct reading {
    double duration;
    json_t *ranks; /* The `args` of each `covey_rank`. */
    json_t *rows;  /* The `args` of each row, by "PID TID". */
    json_t *spans;
    json_t *by_id;
    json_t *arrows; /* By phase and id, such as "s12". */
    json_t *loads;
};

struct reading reading_load(const char *path);
void reading_free(struct reading *reading);

/* A field of an event, or else of its `args`. The last two assert that it is there. */
json_t *field(const json_t *event, const char *key);
double number_of(const json_t *event, const char *key);
const char *text_of(const json_t *event, const char *key);

bool is_a(const json_t *span, const char *category);
double end_of(const json_t *span);
json_t *row_of(const struct reading *reading, const json_t *span);

/* The spans of a category, on one rank or with -1 on all. `name` may be NULL. */
size_t count_spans(const struct reading *reading, const char *category, const char *name, int rank);

/* The one task with this name. */
json_t *task_named(const struct reading *reading, const char *name);

/* The last span of a category that this one is after, or NULL. */
json_t *earlier(const struct reading *reading, const json_t *span, const char *category);
bool is_after(const json_t *span, const json_t *other);

#define JSON_EACH(item, array)                                                                     \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

#endif
