/* Rewrites a task that has reductions, scratch buffers, events or a callback as one that only
 * reads and writes handles, which is all that the layers below know. Under the submission lock. */
#ifndef COVEY_SRC_EXPANSION_H
#define COVEY_SRC_EXPANSION_H

#include "runtime.h"

struct expansion {
    covey_runtime *runtime;
    covey_task task;
    int home;
    bool is_shared;

    /* The rest starts as zeros. */
    covey_use *uses;
    size_t size; /* Of the uses, and the stand-ins that follow them. */
    covey_handle *stand_ins;
    size_t stand_in_count;
    covey_event *event;
};

static inline bool mode_is_plain(covey_mode mode)
{
    return (unsigned)mode - COVEY_MODE_READ <= COVEY_MODE_UPDATE - COVEY_MODE_READ ||
           mode == COVEY_MODE_COMMUTE;
}

/* A handle that the task reduces into and also uses otherwise or again, or NULL. */
const covey_handle *expansion_find_repeat(const covey_task *task);

/* Rewrites `task`, to be routed next. False if memory ran out. End it in any case. */
bool expansion_begin(struct expansion *expansion);
void expansion_end(struct expansion *expansion, bool is_routed);

#endif
