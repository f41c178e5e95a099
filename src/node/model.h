/* Predicts a kernel's time from its history, for each shape of data and kind of worker. */
#ifndef COVEY_NODE_MODEL_H
#define COVEY_NODE_MODEL_H

#include "base/map.h"
#include "node/timing.h"

#include <covey/worker.h>

#define UNKNOWN_SECONDS (-1.0)

/* One kernel on one shape. Arrays have the CPU's entry and then the GPU's. */
struct model {
    struct model_set *set;
    uint64_t shape;
    double bytes;
    double work;               /* Of its first task. */
    struct timing per_work[2]; /* Seconds. */
    atomic_uint slow_launches;
};

/* All of one kernel's. Zero is empty. */
struct model_set {
    /* Otherwise a task's work is its bytes, which says nothing of how its time grows. */
    bool work_is_flops;
    struct map shapes;
    struct model *latest;
    _Atomic(struct model *) largest[2]; /* The one with the most work that has been timed. */
    struct model overflow;              /* For the shapes that there is no room for. */
};

/* For one thread at a time. Never fails. */
struct model *model_find(struct model_set *set, uint64_t shape, double bytes, double work);

void model_set_free(struct model_set *set);

/* The rest is for any thread. */
double model_predict(const struct model *model, covey_kind kind, double work);

/* What another rank needs to predict a kernel's time here. Zero has no timings. */
struct model_rate {
    uint64_t shape;
    double per_work;
};

struct model_rate model_set_rate(const struct model_set *set, covey_kind kind);

/* UNKNOWN_SECONDS if the rate says nothing of this shape. */
double model_apply_rate(const struct model *model, struct model_rate rate, double work);

/* Whether to time this task, the worker's `serial`th: short tasks are timed only now and then. */
bool model_wants_sample(const struct model *model, covey_kind kind, double work, uint64_t serial);

void model_record(struct model *model, covey_kind kind, double work, double seconds);

/* Whether a launch that kept the host this long was starting a library, and should not count. */
bool model_excuses_launch(struct model *model, double host_seconds);

#endif
