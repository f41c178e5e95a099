/* A task of under a few hundred nanoseconds costs more to pass to another core than to run. So a
 * worker that gets only those, while the program's thread is at work too, pauses and leaves most
 * of them to that thread. */
#ifndef COVEY_NODE_BACKOFF_H
#define COVEY_NODE_BACKOFF_H

#include "node/node.h"

#define TINY_TASK 3e-7 /* In seconds. */

/* Zero is a worker that has not paused. */
struct backoff {
    unsigned streak; /* Tiny tasks in this burst. */
    double since;    /* When it began. */
    uint64_t others; /* What the program's thread had done by then. */
    double pause;    /* The latest. */
};

/* After a task that its model said would take so long. Returns whether the burst is over. */
bool backoff_count(struct backoff *backoff, double predicted);

/* After a burst: for how many seconds to pause. `others` rises while the program's thread works. */
double backoff_choose(struct backoff *backoff, uint64_t others, double now);

/* Both chooses and pauses. */
void backoff_pause(struct backoff *backoff, const struct node *node);

#endif
