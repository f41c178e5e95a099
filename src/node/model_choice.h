/* Picks a task's implementation, and whether to time it. For any thread. */
#ifndef COVEY_NODE_MODEL_CHOICE_H
#define COVEY_NODE_MODEL_CHOICE_H

#include "base/hash.h"
#include "node/model.h"

#include <math.h>

enum { SHORT_TASK_SAMPLING = 64 };

struct choice {
    int implementation;
    bool is_sample;
    float seconds; /* The longest that it is expected to take, if that is short; else INFINITY. */
};

/* Short tasks are timed only now and then, and after one that proved long. */
static inline struct choice model_settle_on(const struct model *model, covey_kind kind,
                                            int implementation, double work, uint64_t serial)
{
    /* In seconds. From this length, timing a task costs about 1% of it. */
    const double always_timed = kind == COVEY_KIND_GPU ? 2e-4 : 1e-5;
    const struct timing *timing =
        &model->histories[model_slot(model->set, kind, implementation)].per_work;
    double seconds = timing_ceiling(timing) * work;
    if (!timing_is_mature(timing) || seconds >= always_timed)
        return (struct choice){implementation, true, INFINITY};
    /* Hashed, or kernels that take turns would never all be sampled. */
    return (struct choice){implementation, hash_add(0, serial) % SHORT_TASK_SAMPLING == 0,
                           (float)seconds};
}

struct choice model_choose_among_several(struct model *model, covey_kind kind, int wish,
                                         double work, uint64_t serial);

/* How to run a task, the worker's `serial`th. `wish` is a covey_job's `implementation`. */
static inline struct choice model_choose(struct model *model, covey_kind kind, int wish,
                                         double work, uint64_t serial)
{
    return model->set->counts[side_of(kind)] == 1
               ? model_settle_on(model, kind, 0, work, serial)
               : model_choose_among_several(model, kind, wish, work, serial);
}

/* Whether a launch that kept the host this long was starting a library, and should not count. */
bool model_excuses_launch(struct model *model, int implementation, double host_seconds);

#endif
