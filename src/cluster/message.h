/* The kinds of message between ranks. All of this is under the cluster's lock. */
#ifndef COVEY_CLUSTER_MESSAGE_H
#define COVEY_CLUSTER_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cluster;

enum message_kind {
    /* Transfers. */
    MESSAGE_VALUE,
    MESSAGE_OFFER,
    MESSAGE_RUN,
    MESSAGE_ASK,
    MESSAGE_CREDIT,
    MESSAGE_PROPOSAL,
    MESSAGE_AGREEMENT,
    MESSAGE_BREAK, /* The device transport has failed. */

    MESSAGE_PIECE, /* Of a message that is too long for a packet. */

    /* Migration. */
    MESSAGE_NOTE,
    MESSAGE_MENU,
    MESSAGE_PROBE,
    MESSAGE_TASK,
    MESSAGE_FETCH,
    MESSAGE_VERDICT,
    MESSAGE_RECALL,
    MESSAGE_RECLAIM,
    MESSAGE_FORGET
};

/* Every message begins with one. */
struct header {
    uint16_t kind;
    uint16_t flags;
    uint32_t size; /* Of the whole message: a multiple of 8. */
};

static inline size_t message_padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

/* Whether it can set a job going. The others come and go on a rank that has nothing to do. */
static inline bool message_matters(enum message_kind kind)
{
    return kind != MESSAGE_CREDIT && kind != MESSAGE_PIECE && kind != MESSAGE_NOTE &&
           kind != MESSAGE_MENU && kind != MESSAGE_PROBE;
}

/* Copies a message of any size. Messages to one peer arrive in order. */
void message_send(struct cluster *cluster, int peer, const struct header *message);

/* The `deliver` of struct post_config. */
size_t message_deliver(void *context, int peer, const void *bytes);

#endif
