/* A runtime's tracing, from its settings to its files. */
#ifndef COVEY_SRC_TRACER_H
#define COVEY_SRC_TRACER_H

#include "trace_clock.h"

#include <covey/runtime.h>
#include <limits.h>

struct tracer {
    struct trace *trace; /* NULL unless a file is wanted. */
    bool wants_timeline;
    bool wants_graph;
    /* On rank 0. They are absolute, since the program may change its folder. */
    char timeline_path[PATH_MAX];
    char graph_path[PATH_MAX];
    struct clock_reading first_reading;
};

/* Both are collective, follow rank 0's settings, and return the same on every rank. The first comes
 * before the node opens, and the second after it has stopped. */
covey_status tracer_open(covey_runtime *runtime);
covey_status tracer_write(covey_runtime *runtime);

#endif
