/* Predicts a kernel's time from its history, for each shape of data, kind of worker and
 * implementation. Implementations count from 0 within their kind. */
#ifndef COVEY_NODE_MODEL_H
#define COVEY_NODE_MODEL_H

#include "base/map.h"
#include "node/timing.h"

#include <covey/worker.h>

#define UNKNOWN_SECONDS (-1.0)

enum side { SIDE_CPU, SIDE_GPU, SIDES };
enum { WORK_OCTAVES = 64 };

static inline enum side side_of(covey_kind kind)
{
    return kind == COVEY_KIND_GPU ? SIDE_GPU : SIDE_CPU;
}

/* One implementation on one shape. */
struct history {
    struct timing per_work; /* Seconds. */
    double saved_per_work;  /* From earlier runs, or 0. Two samples take its place. */
    atomic_uint trials;     /* Tasks that it was given to get its first samples. */
    atomic_uint slow_launches;
};

/* One kernel on one shape. */
struct model {
    struct model_set *set;
    uint64_t shape;
    double bytes;
    _Atomic double work; /* Of its first task. */
    bool has_tasks;      /* Otherwise it was only loaded. */
    bool is_sibling;
    int sibling_count;
    _Atomic(struct model *) sibling; /* The same shape in a partition: see model_partition.h. */
    struct history histories[];      /* The CPU's, then the GPU's. */
};

/* The shapes that stand for one implementation's sizes: one for each doubling of work. */
struct sizes {
    _Atomic uint64_t present; /* A bit for each. */
    _Atomic(const struct model *) models[WORK_OCTAVES];
};

/* All of one kernel's. */
struct model_set {
    /* Otherwise a task's work is its bytes, which says nothing of how its time grows. */
    bool work_is_flops;
    atomic_bool is_refuted; /* This run is unlike the saved ones, whose timings no longer count. */
    int counts[SIDES];      /* Of implementations. */
    struct sizes *sizes;    /* In the order of the histories. */
    _Atomic(const struct model *)
        largest[SIDES]; /* The one with the most work that has been timed. */
    struct map shapes;
    struct model *latest;
    struct model *fallback; /* For the shapes that there is no memory for. */
    int sms;                /* Of the partition that it is for, or 0. */
    struct model_set *sibling;
};

/* False without memory. model_set_free follows in any case, and accepts a zeroed set. */
bool model_set_open(struct model_set *set, const int counts[SIDES], bool work_is_flops);
void model_set_free(struct model_set *set);

struct model *model_find_other(struct model_set *set, uint64_t shape, double bytes, double work);

/* For one thread at a time. Never fails. */
static inline struct model *model_find(struct model_set *set, uint64_t shape, double bytes,
                                       double work)
{
    return set->latest && set->latest->shape == shape ? set->latest
                                                      : model_find_other(set, shape, bytes, work);
}

struct saved_timing {
    uint64_t shape;
    double bytes;
    double work;
    double seconds;
};

/* Before the kernel's first task. */
void model_set_restore(struct model_set *set, covey_kind kind, int implementation,
                       struct saved_timing saved);

/* The rest is for any thread. */

/* Where an implementation is among a model's histories. */
static inline int model_slot(const struct model_set *set, covey_kind kind, int implementation)
{
    return (kind == COVEY_KIND_GPU ? set->counts[SIDE_CPU] : 0) + implementation;
}

/* Of the fastest implementation. */
double model_predict(const struct model *model, covey_kind kind, double work);

/* Of one implementation, from timings alone: those of this shape, or else of other sizes. */
double model_recall(const struct model *model, covey_kind kind, int implementation, double work);

/* Whether a saved timing still stands in for samples. */
bool model_relies_on_saved(const struct model *model, int slot);

/* What another rank needs to predict a kernel's time here. Zero has no timings. */
struct model_rate {
    uint64_t shape;
    double per_work;
    uint64_t is_saved; /* No task of this run has confirmed it. */
};

struct model_rate model_set_rate(const struct model_set *set, covey_kind kind);

/* UNKNOWN_SECONDS if the rate says nothing of this shape. */
double model_apply_rate(const struct model *model, struct model_rate rate, double work);

/* Returns whether this sample has refuted the saved timings, which changes other predictions. */
bool model_record(struct model *model, covey_kind kind, int implementation, double work,
                  double seconds);

#endif
