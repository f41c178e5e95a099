/* Loops over threads, for untimed work: filling, resetting and checking data. They do not use
 * Covey, so that a check is independent of what it checks and baselines can share them. */
#ifndef APPS_COMMON_PARALLEL_H
#define APPS_COMMON_PARALLEL_H

#include <sched.h>
#include <stddef.h>

/* The CPUs that the main thread had at the first call. Make that call before binding it. */
const cpu_set_t *parallel_cpus(void);

/* Calls `body` once for each index below `count`. Its threads have ended when it returns. */
void parallel_for(size_t count, void (*body)(size_t index, const void *context),
                  const void *context);

#endif
