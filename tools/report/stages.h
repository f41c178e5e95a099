/* The stages through which each task passes, as a list of moments in order of time. */
#ifndef TOOLS_REPORT_STAGES_H
#define TOOLS_REPORT_STAGES_H

#include "report/usage.h"

enum stage {
    STAGE_NONE,
    STAGE_BLOCKED,  /* It waits for other tasks, or for workers of the kind that is not counted. */
    STAGE_FETCHING, /* It waits only for messages, or to come back from another rank. */
    STAGE_READY,
    STAGE_RUNNING,
    STAGE_COPYING, /* Of a GPU's copy, and no task's. */
    STAGES
};

struct moment {
    double time;
    uint32_t row;
    uint8_t from;
    uint8_t to;
};

struct moments {
    struct moment *items; /* Free it. */
    size_t count;
};

/* Also adds up the waits for messages in `usage`, whose `kind` is set. */
outcome stages_list(const struct trace *trace, struct usage *usage, struct moments *moments);

#endif
