/* Finding each kernel's first runs that took far longer than its later ones. */
#ifndef TOOLS_REPORT_SLOW_STARTS_H
#define TOOLS_REPORT_SLOW_STARTS_H

#include "report/usage.h"

struct slow_starts {
    /* In microseconds, for each kernel and kind of worker: the mean of the later runs. */
    double usual[MOST_KERNELS + 1][WORKER_KINDS];
};

/* Sets `is_slow_start` on those tasks. A first run is one that began before the kernel had ended
 * once on that rank's workers of its kind. */
outcome slow_starts_find(struct trace *trace, struct slow_starts *starts);

#endif
