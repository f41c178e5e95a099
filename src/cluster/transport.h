/* The interface to a library that moves bytes between the GPUs of two ranks. Its sends and receives
 * have no tags, and block until the peer makes the matching call. */
#ifndef COVEY_CLUSTER_TRANSPORT_H
#define COVEY_CLUSTER_TRANSPORT_H

#include "node/device.h"

#include <stdatomic.h>

/* What one member makes, and all join with. */
struct transport_token {
    char bytes[128];
};

struct enrolment {
    struct transport_token token;
    int ordinal;
    int member;
    int count;
    /* Set once any member has failed. A call that waits for another member then fails too. */
    const atomic_bool *is_broken;
};

/* A call that fails sets the error message. */
struct device_transport {
    /* Takes the library for one runtime, until `release`. It cannot join two ranks whose GPUs give
     * the same `place`. */
    covey_status (*claim)(const struct device_identity *gpu, uint64_t *place);
    void (*release)(void);
    covey_status (*create_token)(struct transport_token *token);

    /* The rest is for one thread, and `join` and `leave` are collective among the members. */
    covey_status (*join)(const struct enrolment *enrolment, void **state);
    void (*leave)(void *state);
    /* Returns once the bytes have left the buffer, or are in it. After a failure the buffer is left
     * alone too, and only `leave` may follow. */
    covey_status (*move)(void *state, bool is_send, int member, void *ptr, size_t bytes);
};

#endif
