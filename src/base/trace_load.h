/* A rank's load over time, worked out from its spans. So it costs the run nothing, and is there
 * also where no balancer keeps an estimate. */
#ifndef COVEY_BASE_TRACE_LOAD_H
#define COVEY_BASE_TRACE_LOAD_H

#include "base/trace.h"

enum { LOAD_STEPS = 1000 };

/* The means, during one step, of the ready and running tasks and of the sum of their times. */
struct load_step {
    double tasks;
    double seconds;
};

/* The steps divide the time from `start` to `end` equally. False if memory ran out. */
bool trace_load(const struct trace *trace, double start, double end,
                struct load_step steps[LOAD_STEPS]);

#endif
