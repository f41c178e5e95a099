/* Runs of the harness that write a trace and a graph. */
#ifndef TESTS_TRACE_TRACED_H
#define TESTS_TRACE_TRACED_H

#include "runtime/harness.h"
#include "trace/reading.h"

/* Of the last run, on every rank. */
extern struct reading trace;

/* As start_with_gpus. The balancer "greedy" takes all of rank 0's tasks that it can. */
void start_traced(int gpus, const char *settings);

/* Closes the runtime, reads the trace, and removes it. */
void finish_traced(void);

/* Rank 0's name for a file of this job, which lasts until the next call. */
const char *job_file(const char *ending);

/* A new kernel whose tasks do nothing. */
covey_kernel *idle_kernel(const char *name);
#define NAMED(name, ...)                                                                           \
    assert_ok(covey_submit(runtime, &COVEY_TASK(idle_kernel(name), __VA_ARGS__)))

/* Rank 0 updates each of its `count` handles with a task "work", until some have run elsewhere.
 * Returns the number of rounds. */
size_t spread_work(covey_handle **handles, size_t count);

#endif
