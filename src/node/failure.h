/* The first failure since the last wait, which that wait reports. */
#ifndef COVEY_NODE_FAILURE_H
#define COVEY_NODE_FAILURE_H

#include "base/spinlock.h"
#include "base/status.h"

struct failure {
    covey_status status;
    bool is_consequence; /* A task was skipped. The cause, if there is one, is reported instead. */
    uint64_t order;
    char message[MESSAGE_CAPACITY];
};

/* Zero is empty. */
struct failure_log {
    struct spinlock lock;
    struct failure first;
};

/* Offers the calling thread's error message, about the job with this order. */
void failure_record(struct failure_log *log, covey_status status, bool is_consequence,
                    uint64_t order);

struct failure failure_read(struct failure_log *log);

/* Reads and empties the log. */
struct failure failure_take(struct failure_log *log);

#endif
