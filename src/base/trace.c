/* Events are encoded one at a time, so that a long trace never exists as a JSON tree. */
#include "base/trace.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define HEAD "{\"covey_trace_version\":"

enum { TRACE_VERSION = 1, FIRST_CAPACITY = 1024, SIGNIFICANT_DIGITS = 14 };

bool trace_accepts_name(const char *name)
{
    json_t *text = json_string(name);
    bool is_accepted = text != NULL;
    json_decref(text);
    return is_accepted;
}

void track_add(struct track *track, const char *name, double start, double end)
{
    if (track->count == track->capacity) {
        size_t capacity = track->capacity ? 2 * track->capacity : FIRST_CAPACITY;
        struct span *spans = realloc(track->spans, capacity * sizeof *spans);
        if (!spans) {
            track->is_incomplete = true;
            return;
        }
        track->spans = spans;
        track->capacity = capacity;
    }
    track->spans[track->count++] = (struct span){name, start, end};
}

void track_free(struct track *track)
{
    free(track->spans);
}

static void write_event(struct trace_writer *writer, json_t *event)
{
    size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS);
    writer->failed |=
        !event || fputs(",\n", writer->stream) < 0 || json_dumpf(event, writer->stream, flags) != 0;
    json_decref(event);
}

bool trace_may_replace(FILE *file)
{
    char start[sizeof HEAD - 1];
    size_t length = fread(start, 1, sizeof start, file);
    return length == 0 || (length == sizeof start && memcmp(start, HEAD, length) == 0);
}

void trace_write_head(struct trace_writer *writer)
{
    /* The first event lets every later one begin with a comma. */
    writer->failed |= fprintf(writer->stream,
                              HEAD "%d,\"traceEvents\":[\n"
                                   "{\"ph\":\"i\",\"name\":\"open\",\"ts\":0,\"pid\":0,\"tid\":0}",
                              TRACE_VERSION) < 0;
}

void trace_write_track(struct trace_writer *writer, const char *name, const struct track *track)
{
    int rank = writer->rank;
    int row = writer->tracks++;
    if (row == 0)
        write_event(writer, json_pack("{ss ss si s{so}}", "ph", "M", "name", "process_name", "pid",
                                      rank, "args", "name", json_sprintf("rank %d", rank)));
    write_event(writer, json_pack("{ss ss si si s{ss}}", "ph", "M", "name", "thread_name", "pid",
                                  rank, "tid", row, "args", "name", name));
    for (size_t i = 0; i < track->count; i++) {
        const struct span *span = &track->spans[i];
        write_event(writer, json_pack("{ss ss si si sf sf}", "ph", "X", "name", span->name, "pid",
                                      rank, "tid", row, "ts", 1e6 * (span->start - writer->origin),
                                      "dur", 1e6 * (span->end - span->start)));
    }
    writer->failed |= track->is_incomplete;
}

void trace_write_tail(struct trace_writer *writer)
{
    writer->failed |= fputs("\n]}\n", writer->stream) < 0;
}
