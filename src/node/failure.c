/* Keeps the failure that running the tasks one by one would have met first. */
#include "node/failure.h"

#include <stdio.h>

void failure_record(struct failure_log *log, covey_status status, bool is_consequence,
                    uint64_t order)
{
    struct failure *first = &log->first;
    spin_lock(&log->lock);
    bool precedes =
        is_consequence == first->is_consequence ? order < first->order : !is_consequence;
    if (!first->status || precedes) {
        *first = (struct failure){status, is_consequence, order, ""};
        snprintf(first->message, sizeof first->message, "%s", covey_error());
    }
    spin_unlock(&log->lock);
}

struct failure failure_read(struct failure_log *log)
{
    spin_lock(&log->lock);
    struct failure first = log->first;
    spin_unlock(&log->lock);
    return first;
}

struct failure failure_take(struct failure_log *log)
{
    spin_lock(&log->lock);
    struct failure first = log->first;
    log->first = (struct failure){0};
    spin_unlock(&log->lock);
    return first;
}
