/* Where the workers' time went: into tasks, or into idleness and for what cause. */
#ifndef TOOLS_REPORT_USAGE_H
#define TOOLS_REPORT_USAGE_H

#include "report/series.h"

/* An idle worker is put down to the first cause that explains it. */
enum cause {
    CAUSE_BUSY,
    CAUSE_COPIES,       /* Its rank has a ready task, and is copying to or from a GPU. */
    CAUSE_OVERHEAD,     /* Its rank has a ready task. */
    CAUSE_IMBALANCE,    /* Another rank has a ready task to spare. */
    CAUSE_MESSAGES,     /* A task of its rank lacks only values from other ranks. */
    CAUSE_DEPENDENCIES, /* Some task waits for others. */
    CAUSE_PROGRAM,      /* No task waits. */
    CAUSES
};

enum { ON_CPU, ON_GPU, WORKER_KINDS };

struct usage {
    /* Idle cores say nothing of a run on GPUs, so only one kind of worker is counted. */
    int kind;
    double workers;
    double shares[CAUSES]; /* Of their time. */
    struct series by_cause;

    /* For each rank: the share of its workers that are busy, and that time by kind. */
    struct series by_rank;
    double (*busy)[WORKER_KINDS];

    /* Sums over the tasks of the time that they waited for values from other ranks. */
    double unsent_time; /* Before the value left. */
    double flight_time;
    double guest_time; /* After migrating. */
    double lent_time;  /* From leaving until being ready at home again. */
};

/* Call usage_free afterwards, even if this fails. */
outcome usage_measure(const struct trace *trace, int kind, struct usage *usage);
void usage_free(struct usage *usage);

#endif
