/* Writing traces of runs that never were. Ranks have the real default settings. */
#ifndef TESTS_REPORT_MADE_UP_H
#define TESTS_REPORT_MADE_UP_H

#include <stdbool.h>
#include <stdio.h>

struct made_job {
    int ranks;
    int workers; /* Of each rank. A GPU's two streams are the rows after them. */
    bool has_gpu;
    bool is_crowded;
    int window_full;
    const char *level;   /* Default "multiple". */
    double duration;     /* Default: until the last span ends. */
    const char *policy;  /* Default "steal". */
    const char *setting; /* "section.key=value", or NULL. */
};

struct made_task {
    const char *name; /* Default "step". */
    int rank;
    int row;
    double submitted;
    double ready;
    double start;
    double time;
    double predicted;
    double ready_at_home; /* Of a guest. */
    int after[2];         /* Ids, or 0. */
    bool is_pinned;
    bool has_failed;
};

void made_begin(struct made_job wanted);

/* These give the id of the task, or of the receive. */
int made_task(struct made_task task);
int made_guest(int home, double left, struct made_task task);
int made_message(int from, int to, int after, double sent, double arrived, int bytes);

void made_return(int home, int peer, double submitted, double ready, double left);
void made_copy(int rank, double start, double time);
void made_load(int rank, double time, double milliseconds);

void made_end(FILE *file);

#endif
