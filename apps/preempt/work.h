/* The work that covey-preempt's queues do, and the check of its results. All of it is local. */
#ifndef APPS_PREEMPT_WORK_H
#define APPS_PREEMPT_WORK_H

#include "common/app.h"
#include "preempt/mix.h"

/* What all the work shares. The factors hold small integers, so that sums of products are exact. */
struct workshop {
    covey_runtime *runtime;
    covey_kind kind;
    size_t tile;
    covey_kernel *gemm;
    covey_kernel *mix;
    covey_handle *a;
    covey_handle *b;
};

/* Independent chains of tasks, each of which adds to its chain's handle. */
struct work {
    const struct workshop *workshop;
    bool is_long; /* Its tasks are the long kernel, and not C += A·B. */
    size_t chains;
    size_t depth; /* The tasks of each chain in one batch. */
    struct mix_arguments mixing;
    covey_handle **sums;
    size_t batches; /* Submitted so far. */
    struct mix_total total;
};

outcome workshop_open(struct workshop *workshop, covey_runtime *runtime, size_t tile);

/* The first four fields are set. Close it in any case. */
outcome work_open(struct work *work);
void work_close(struct work *work);

/* Submits one batch. `event`, if any, stands for the end of its last task. For any thread. */
covey_status work_submit(struct work *work, covey_queue *queue, covey_event **event);

/* Sets the length of the long kernel to about this many seconds. */
outcome work_calibrate(struct work *work, double seconds);

/* Checks every task that was submitted. */
outcome work_verify(const struct work *work, const char *name);

#endif
