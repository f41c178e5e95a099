/* Writes a trace in the format of docs/traces.md: the head, each rank's part, and the tail. The
 * caller checks the stream for errors. */
#ifndef COVEY_BASE_TRACE_JSON_H
#define COVEY_BASE_TRACE_JSON_H

#include "base/settings.h"
#include "base/trace.h"

#include <stdio.h>

/* How every trace begins. */
#define TRACE_JSON_MARK "{\"covey_trace_version\":"

/* Leads from a rank's clock to the trace's. */
struct timeline {
    double origin;   /* The rank's time when the trace starts. */
    double rate;     /* The trace's seconds in one of the rank's. */
    double duration; /* In the trace's seconds. */
    double error;
};

struct trace_row {
    int index;
    char name[40];
    const char *kind;
    int gpu; /* Negative for none. */
};

struct trace_part {
    const struct trace *trace;
    struct timeline timeline;
    int rank;
    const char *host;
    const char *policy;
    int cpu_workers;
    int gpus;
    bool is_crowded;
    const char *thread_level;
    const struct settings *settings;
    const struct trace_row *rows;
    size_t row_count;
};

void trace_json_write_head(FILE *out, int ranks, double duration);
/* False if memory ran out. */
bool trace_json_write_part(FILE *out, const struct trace_part *part);
void trace_json_write_tail(FILE *out);

/* Whether it is UTF-8, as JSON must be. */
bool trace_accepts_name(const char *name);

#endif
