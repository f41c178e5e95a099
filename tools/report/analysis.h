/* Everything that is measured in a trace. */
#ifndef TOOLS_REPORT_ANALYSIS_H
#define TOOLS_REPORT_ANALYSIS_H

#include "report/graph.h"
#include "report/slow_starts.h"

/* Sums over some tasks. */
struct tally {
    double tasks;
    double time;
    double critical_tasks;
    double critical_time;
    double predicted_tasks;
    double close_tasks;    /* Within a factor of two of their predictions. */
    double surprise_time;  /* Of the others, unless a slow start or streams explain them. */
    double unmovable_time; /* Of the tasks whose kernel is not movable. */

    double slow_starts;
    double excess_time; /* What those took beyond their kernels' later runs. */
    double usual_time;  /* These two are without that excess. */
    double usual_critical_time;
};

struct analysis {
    struct trace trace;
    struct critical_path path;
    struct usage usage;
    struct slow_starts starts;

    struct tally job;
    struct tally by_kind[WORKER_KINDS];
    struct tally by_kernel[MOST_KERNELS + 1][WORKER_KINDS];
    double migrated;
    double returns;
    double failed;
    double messages;
    double message_bytes;
    double copy_bytes;
};

/* Call analysis_free afterwards, even if this fails. */
outcome analyse(const char *name, struct analysis *analysis);
void analysis_free(struct analysis *analysis);

#endif
