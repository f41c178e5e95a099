/* The ways of sharing that covey-preempt compares. Each phase runs one of them for a while. */
#ifndef APPS_PREEMPT_PHASE_H
#define APPS_PREEMPT_PHASE_H

#include "preempt/work.h"

enum phase {
    PHASE_ALONE,       /* The foreground by itself. */
    PHASE_UNQUEUED,    /* The background by itself, in no queue; */
    PHASE_QUEUED,      /* and in one that is never suspended. */
    PHASE_SUSPENDED,   /* The same, suspended now and then. */
    PHASE_UNSCHEDULED, /* Both, with nothing to order them. */
    PHASE_PRIORITIES,  /* Both, with the foreground on streams of higher priority. */
    PHASE_SCHEDULED,   /* Both, at the level and under the scheduler that were asked for. */
    PHASE_SHARES,      /* Two backgrounds with different shares. */
    PHASES
};

/* The share of the foreground, or of the first background, against 1. */
enum { LARGER_SHARE = 3 };

struct experiment {
    struct app *app;
    int level; /* 0 for none. */
    covey_queue_scheduler schedule;
    size_t jobs;
    double period;
    /* The seconds for one task of each of the background's chains, once it has run. */
    double round;
    struct work foreground; /* A batch is a job. */
    struct work background;
    struct work rival; /* Only for shares. */
};

/* One phase's, over all its runs. The caller gives room for every job. */
struct findings {
    double *latencies;
    double *stops; /* How long the background went on after each suspension. */
    size_t jobs;
    double seconds;
    double background_batches;
    double rival_batches;
    uint64_t interruptions;
    uint64_t drains;
};

bool phase_applies(const struct experiment *experiment, enum phase phase);
const char *phase_name(enum phase phase);

/* Local. Adds to the findings. */
outcome phase_run(struct experiment *experiment, enum phase phase, struct findings *findings);

#endif
