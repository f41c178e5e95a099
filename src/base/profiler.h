/* A tool outside the process that is told when each thread begins and ends a task. */
#ifndef COVEY_BASE_PROFILER_H
#define COVEY_BASE_PROFILER_H

struct profiler {
    void (*begin)(const char *kernel);
    void (*end)(void);
};

#endif
