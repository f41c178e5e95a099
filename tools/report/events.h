/* Adding a trace's events, one at a time, to what the report keeps. */
#ifndef TOOLS_REPORT_EVENTS_H
#define TOOLS_REPORT_EVENTS_H

#include "report/trace.h"

/* Start it zeroed, with a trace. */
struct reader {
    struct trace *trace;
    size_t ranks_seen;
    json_t *kernel_places; /* By name. */
    /* The current rank's rows, by their tid and by their GPU: a place in `rows` plus 1, or 0. */
    uint32_t row_of_tid[MOST_ROWS];
    uint32_t row_of_gpu[MOST_ROWS];
    const char *bad_key; /* The first in this event that is missing or out of range. */
};

/* It fails only for lack of memory. A wrong event sets `bad_key`, after which no more may come. */
outcome event_add(struct reader *reader, const json_t *event);

#endif
