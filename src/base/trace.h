/* Spans of time, recorded without locks and written in the Trace Event format. */
#ifndef COVEY_BASE_TRACE_H
#define COVEY_BASE_TRACE_H

#include <stdbool.h>
#include <stdio.h>

struct span {
    const char *name; /* Lives until the trace is written. */
    double start;
    double end;
};

/* One row of the timeline, for one thread at a time. Zero is empty. */
struct track {
    struct span *spans;
    size_t count;
    size_t capacity;
    bool is_incomplete; /* Memory ran out. */
};

/* Where a rank's tracks are being written. */
struct trace_writer {
    FILE *stream;
    int rank;
    int tracks;
    double origin; /* The time that counts as zero. */
    bool failed;
};

/* Whether it is UTF-8. */
bool trace_accepts_name(const char *name);

void track_add(struct track *track, const char *name, double start, double end);
void track_free(struct track *track);

/* Whether a file is empty, or begins as a trace does. */
bool trace_may_replace(FILE *file);

/* A trace is the head, then any ranks' tracks, then the tail. */
void trace_write_head(struct trace_writer *writer);
void trace_write_track(struct trace_writer *writer, const char *name, const struct track *track);
void trace_write_tail(struct trace_writer *writer);

#endif
