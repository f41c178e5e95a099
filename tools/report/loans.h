/* Finding the times that a task was lent to another rank, and came back without having run. */
#ifndef TOOLS_REPORT_LOANS_H
#define TOOLS_REPORT_LOANS_H

#include "report/trace.h"

struct loan {
    int rank; /* With `submitted`, it tells which task this is. */
    double submitted;
    double ready;
    double left;
    bool is_taken;
};

struct loans {
    struct loan *items; /* Free it. */
    size_t count;
};

outcome loans_list(const struct trace *trace, struct loans *loans);

/* Those of a task or a migration, in order of time. Each is given out only once. */
struct loans loans_take(struct loans all, const struct trace *trace, const struct span *span);

#endif
