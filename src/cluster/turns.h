/* The order in which a rank issues transfers that block. The two ends of each agree on a time, and
 * every rank goes by those times, so no ring of ranks can wait for one another (Skeen's ordering).
 * For one thread at a time. */
#ifndef COVEY_CLUSTER_TURNS_H
#define COVEY_CLUSTER_TURNS_H

#include "base/list.h"

#include <stdint.h>

struct turn {
    struct list link;
    uint64_t time; /* Until it is agreed, a time that the agreed one will exceed. */
    int receiver;  /* Breaks ties: no rank agrees to one time twice. */
    bool is_agreed;
};

struct turns {
    struct list waiting; /* By time. */
    uint64_t clock;
};

void turns_init(struct turns *turns);

/* The sender proposes a time, the receiver answers with the agreed one, and the sender adopts that.
 * Propose only when both buffers are ready: until the answer comes, later turns must wait. */
uint64_t turns_propose(struct turns *turns, struct turn *turn, int receiver);
uint64_t turns_agree(struct turns *turns, struct turn *turn, int receiver, uint64_t proposed);
void turns_adopt(struct turns *turns, struct turn *turn, uint64_t agreed);

/* Takes out the turn that is to be issued next, or returns NULL if that is not settled yet. */
struct turn *turns_next(struct turns *turns);

#endif
