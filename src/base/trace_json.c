/* Jansson writes all text, and the metadata. Spans are printed from whole numbers, which is several
 * times as fast as building an object for each, and does not depend on the program's locale. */
#include "base/trace_json.h"
#include "base/map.h"
#include "base/settings_table.h"
#include "base/trace_load.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION = 1 };

/* A count of thousandths, such as nanoseconds in a field of microseconds. */
#define DECIMAL "%" PRId64 ".%03d"
#define THOUSANDTHS(count) (count) / 1000, (int)((count) % 1000)

struct writer {
    FILE *out;
    const struct trace_part *part;
    struct map names; /* Kernels' names as JSON, by their address. */
    bool has_begun;
    bool lacks_memory;
};

static const struct {
    const char *category;
    const char *name; /* NULL for its kernel's. */
} LOOKS[] = {[SPAN_TASK] = {"task", NULL},
             [SPAN_PART] = {"part", NULL},
             [SPAN_COPY_IN] = {"copy", "\"copy in\""},
             [SPAN_COPY_OUT] = {"copy", "\"copy out\""},
             [SPAN_COPY_ACROSS] = {"copy", "\"copy from a GPU\""},
             [SPAN_SEND] = {"send", "\"send\""},
             [SPAN_RECEIVE] = {"receive", "\"receive\""},
             [SPAN_MIGRATION] = {"migration", NULL},
             [SPAN_RETURN] = {"return", NULL}};

bool trace_accepts_name(const char *name)
{
    json_t *text = json_string(name);
    bool is_accepted = text != NULL;
    json_decref(text);
    return is_accepted;
}

/* A path need not be UTF-8. If it is not, only its ASCII is kept. */
static json_t *text_of(const char *bytes)
{
    json_t *text = json_string(bytes);
    char *plain = text ? NULL : strdup(bytes);
    if (!plain)
        return text;
    for (char *byte = plain; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    text = json_string(plain);
    free(plain);
    return text;
}

static const char *quote_kernel(struct writer *writer, const char *kernel)
{
    char *quoted = map_find(&writer->names, (uintptr_t)kernel);
    if (quoted)
        return quoted;
    json_t *text = json_string(kernel);
    quoted = json_dumps(text, JSON_ENCODE_ANY);
    json_decref(text);
    if (quoted && map_add(&writer->names, (uintptr_t)kernel, quoted))
        return quoted;
    free(quoted);
    writer->lacks_memory = true;
    return "";
}

static int64_t thousandths(double value)
{
    return llround(1e3 * fmax(value, 0));
}

/* In nanoseconds. A GPU's clock, or the error of alignment, may put a time just outside. */
static int64_t place_of(const struct writer *writer, double time)
{
    const struct timeline *timeline = &writer->part->timeline;
    return thousandths(1e6 * fmin(timeline->rate * (time - timeline->origin), timeline->duration));
}

static void write_metadata(struct writer *writer, const char *name, int tid, json_t *args)
{
    json_t *event =
        json_pack("{ss ss si so* so}", "ph", "M", "name", name, "pid", writer->part->rank, "tid",
                  tid ? json_integer(tid) : NULL, "args", args);
    char *line = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(9));
    writer->lacks_memory |= !line;
    fprintf(writer->out, "%s%s", writer->has_begun ? ",\n" : "", line ? line : "");
    writer->has_begun = true;
    free(line);
    json_decref(event);
}

static json_t *describe_settings(struct writer *writer)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < setting_count; i++)
        writer->lacks_memory |=
            json_object_set_new(settings, setting_table[i].name,
                                text_of(writer->part->settings->values[i].text)) != 0;
    return settings;
}

static int tid_of(int row)
{
    return row + 1;
}

static void write_rank(struct writer *writer)
{
    const struct trace_part *part = writer->part;
    write_metadata(writer, "process_name", 0,
                   json_pack("{so}", "name", json_sprintf("rank %d", part->rank)));
    write_metadata(writer, "covey_rank", 0,
                   json_pack("{so si si sb ss so sf sI so}", "host", text_of(part->host),
                             "cpu_workers", part->cpu_workers, "gpus", part->gpus, "crowded",
                             part->is_crowded, "thread_level", part->thread_level, "policy",
                             text_of(part->policy), "clock_error", 1e6 * part->timeline.error,
                             "window_full", (json_int_t)part->trace->full_windows, "settings",
                             describe_settings(writer)));
    for (const struct trace_row *row = part->rows; row != part->rows + part->row_count; row++)
        write_metadata(writer, "thread_name", tid_of(row->index),
                       json_pack(row->gpu < 0 ? "{ss ss}" : "{ss ss si}", "name", row->name, "kind",
                                 row->kind, "gpu", row->gpu));
}

static void write_links(const struct writer *writer, const struct span *span)
{
    const struct trace *trace = writer->part->trace;
    fprintf(writer->out, "\"id\":%" PRIu64 ",\"after\":[", span->id);
    if (span_cause(span))
        fprintf(writer->out, "%" PRIu64, span_cause(span));
    bool is_first = !span_cause(span);
    for (edge_index i = span->after; i; i = trace_edge(trace, i)->next, is_first = false)
        fprintf(writer->out, "%s%" PRIu64, is_first ? "" : ",",
                trace_span(trace, trace_edge(trace, i)->span)->id);
    fputc(']', writer->out);
}

static void write_time(const struct writer *writer, const char *key, int64_t nanoseconds)
{
    fprintf(writer->out, ",\"%s\":" DECIMAL, key, THOUSANDTHS(nanoseconds));
}

static void write_task_args(const struct writer *writer, const struct span *span)
{
    write_links(writer, span);
    write_time(writer, "submitted", place_of(writer, span->submitted));
    write_time(writer, "ready", place_of(writer, span->ready));
    if (span->predicted >= 0)
        write_time(writer, "predicted", thousandths(1e6 * span->predicted));
    if (span->is_movable)
        fputs(",\"movable\":true", writer->out);
    if (span->has_failed)
        fputs(",\"failed\":true", writer->out);
    if (span_is_guest(span))
        fprintf(writer->out, ",\"home\":%d", span->peer);
}

static void write_departure(const struct writer *writer, const struct span *span)
{
    fprintf(writer->out, "\"peer\":%d", span->peer);
    write_time(writer, "submitted", place_of(writer, span->submitted));
    write_time(writer, "ready", place_of(writer, span->ready));
}

static void write_args(const struct writer *writer, const struct span *span)
{
    switch (span->kind) {
    case SPAN_TASK:
        write_task_args(writer, span);
        break;
    case SPAN_SEND:
    case SPAN_RECEIVE:
        write_links(writer, span);
        fprintf(writer->out, ",\"peer\":%d,\"bytes\":%zu", span->peer, span->bytes);
        break;
    case SPAN_MIGRATION:
        write_links(writer, span);
        fputc(',', writer->out);
        write_departure(writer, span);
        break;
    case SPAN_RETURN:
        write_departure(writer, span);
        break;
    case SPAN_PART:
        break;
    default:
        fprintf(writer->out, "\"bytes\":%zu", span->bytes);
    }
}

/* The end of an arrow that is at this span, if any. */
static void write_arrow(const struct writer *writer, const struct span *span, int64_t start)
{
    bool is_tail = span->kind == SPAN_SEND || span->kind == SPAN_MIGRATION;
    if (!is_tail && !span_cause(span))
        return;
    const char *name = span->kind == SPAN_SEND || span->kind == SPAN_RECEIVE ? "message" : "move";
    fprintf(writer->out,
            ",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":\"%s\",\"id\":%" PRIu64
            ",\"pid\":%d,\"tid\":%d,\"ts\":" DECIMAL "%s}",
            is_tail ? 's' : 'f', name, name, is_tail ? span->id : span_cause(span),
            writer->part->rank, tid_of(span->row), THOUSANDTHS(start),
            is_tail ? "" : ",\"bp\":\"e\"");
}

static void write_span(struct writer *writer, const struct span *span)
{
    const char *name = LOOKS[span->kind].name;
    int64_t start = place_of(writer, span->start);
    int64_t length = place_of(writer, span->end) - start;
    fprintf(writer->out,
            ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":%s,\"pid\":%d,\"tid\":%d,\"ts\":" DECIMAL
            ",\"dur\":" DECIMAL ",\"args\":{",
            LOOKS[span->kind].category, name ? name : quote_kernel(writer, span->kernel),
            writer->part->rank, tid_of(span->row), THOUSANDTHS(start), THOUSANDTHS(length));
    write_args(writer, span);
    fputs("}}", writer->out);
    write_arrow(writer, span, start);
}

static void write_load(struct writer *writer)
{
    const struct trace_part *part = writer->part;
    const struct timeline *timeline = &part->timeline;
    struct load_step steps[LOAD_STEPS];
    writer->lacks_memory |=
        !trace_load(part->trace, timeline->origin,
                    timeline->origin + timeline->duration / timeline->rate, steps);
    int64_t earlier_time = -1;
    int64_t earlier_tasks = -1;
    for (int i = 0; i < LOAD_STEPS; i++) {
        int64_t time = thousandths(1e3 * steps[i].seconds / (part->cpu_workers + part->gpus));
        int64_t tasks = thousandths(steps[i].tasks);
        int64_t start = thousandths(1e6 * timeline->duration * i / LOAD_STEPS);
        if (time != earlier_time || tasks != earlier_tasks)
            fprintf(writer->out,
                    ",\n{\"ph\":\"C\",\"name\":\"load\",\"pid\":%d,\"ts\":" DECIMAL
                    ",\"args\":{\"ms\":" DECIMAL ",\"tasks\":" DECIMAL "}}",
                    part->rank, THOUSANDTHS(start), THOUSANDTHS(time), THOUSANDTHS(tasks));
        earlier_time = time;
        earlier_tasks = tasks;
    }
}

void trace_json_write_head(FILE *out, int ranks, double duration)
{
    int64_t length = thousandths(1e6 * duration);
    fprintf(out, TRACE_JSON_MARK "%d,\"ranks\":%d,\"duration\":" DECIMAL ",\"traceEvents\":[\n",
            VERSION, ranks, THOUSANDTHS(length));
}

bool trace_json_write_part(FILE *out, const struct trace_part *part)
{
    struct writer writer = {.out = out, .part = part, .has_begun = part->rank > 0};
    write_rank(&writer);
    for (span_index i = 1; i <= part->trace->spans.last; i++)
        if (span_is_whole(trace_span(part->trace, i)))
            write_span(&writer, trace_span(part->trace, i));
    write_load(&writer);
    map_free(&writer.names, free);
    return !writer.lacks_memory;
}

void trace_json_write_tail(FILE *out)
{
    fputs("\n]}\n", out);
}
