/* CPU workers: they run tasks, and move messages in between. */
#ifndef COVEY_NODE_CPU_H
#define COVEY_NODE_CPU_H

#include "node/node.h"

/* How long, and in what way, a thread acts as a CPU worker. */
struct shift {
    bool (*is_over)(void *context);
    void *context;
    bool moves_messages;
    bool always_polls; /* Its end depends on the network, whoever else is watching that. */
    bool ends_when_idle;
    struct wait *wait; /* If the thread is the program's. */
};

covey_status cpu_create(struct node *node, int index, struct worker **result);
void cpu_destroy(struct worker *worker);

/* Gives the worker a thread of its own, until the node closes. */
covey_status cpu_start(struct worker *worker);

/* Acts as the worker on the calling thread. */
void cpu_work(struct worker *worker, const struct shift *shift);

/* Acts as the worker for one ready task, which its policy has not seen. Retiring it may be left to
 * the next cpu_work. */
void cpu_run_one(struct worker *worker, struct job *job);

#endif
