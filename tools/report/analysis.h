/* Everything that is measured in a trace. */
#ifndef TOOLS_REPORT_ANALYSIS_H
#define TOOLS_REPORT_ANALYSIS_H

#include "report/graph.h"
#include "report/usage.h"

/* Sums over some tasks. */
struct tally {
    double tasks;
    double time;
    double critical_tasks;
    double critical_time;
    double predicted_tasks;
    double close_tasks;    /* Within a factor of two of their predictions. */
    double surprise_time;  /* Of the others. */
    double unmovable_time; /* Of the tasks whose kernel is not movable. */
};

struct analysis {
    struct trace trace;
    struct critical_path path;
    struct usage usage;

    struct tally job;
    struct tally by_kind[WORKER_KINDS];
    struct tally by_kernel[MOST_KERNELS + 1][WORKER_KINDS];
    double migrated;
    double failed;
    double messages;
    double message_bytes;
    double copy_bytes;
};

/* Call analysis_free afterwards, even if this fails. */
outcome analyse(const char *name, struct analysis *analysis);
void analysis_free(struct analysis *analysis);

#endif
