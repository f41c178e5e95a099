/* The simulation's future, earliest first, and in the order of posting among equals. */
#ifndef TESTS_SIMULATION_EVENTS_H
#define TESTS_SIMULATION_EVENTS_H

#include "cluster/migration/market.h"

enum event_kind {
    EVENT_TICK,
    EVENT_TASK_END,
    EVENT_NOTE,
    EVENT_TASK,    /* The message that hands one over. */
    EVENT_FETCH,   /* At its home. */
    EVENT_INPUT,   /* Its data has arrived. */
    EVENT_VERDICT, /* At its home, with the result. */
};

struct event {
    double time;
    uint64_t order;
    enum event_kind kind;
    int rank;
    int peer;
    struct note note;
};

void events_post(struct event event);

/* False if there is none. */
bool events_take(struct event *event);

void events_free(void);

#endif
