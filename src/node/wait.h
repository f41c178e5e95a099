/* A thread of the program that is blocked in Covey, and how it tells that the rank is at rest. */
#ifndef COVEY_NODE_WAIT_H
#define COVEY_NODE_WAIT_H

#include <stdbool.h>
#include <stdint.h>

struct node;

enum wait_kind {
    WAIT_FOR_ALL,   /* Of the rank's jobs, in a collective call. */
    WAIT_FOR_RANKS, /* To join a wave. */
    WAIT_FOR_ROOM,  /* In a window. */
    WAIT_FOR_TASKS, /* Some of them. Only this kind can give up. */
    WAIT_FOR_GPUS   /* To tidy up, which they always get to. */
};

struct wait {
    enum wait_kind kind;
    const char *call; /* For messages. */
    bool is_opener;
    bool stands_by; /* The stand-in runs the tasks, so that a long one cannot delay its return. */
    bool (*is_over)(void *context);
    void *context;

    /* The rest starts as zeros. */
    bool has_given_up; /* The thread's error message says why. */
    double next_look;
    uint64_t activity;
    double still_since;
    uint64_t roll;     /* That was called in this stillness, or 0. */
    bool has_reported; /* This stillness, to the other ranks. */
};

/* Told now and then of each wait whose thread finds nothing to do, and with NULL by the ticker. */
struct watch {
    void (*look)(void *context, struct wait *wait);
    void *context;
};

/* Whether no worker has had anything to do for node.patience, and none will have unless a message
 * arrives or the program acts. `messages` counts those that matter. */
bool wait_finds_rest(struct node *node, struct wait *wait, uint64_t messages, double now);

#endif
