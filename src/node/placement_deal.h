/* Dealing items (cores or GPUs) to ranks that can each use only some of them. */
#ifndef COVEY_NODE_PLACEMENT_DEAL_H
#define COVEY_NODE_PLACEMENT_DEAL_H

#include "base/status.h"

enum { DEAL_NONE = -1 };

/* How well an item suits a rank. */
enum fit { FIT_BARRED, FIT_FAR, FIT_NEAR };

struct hand {
    int held;     /* How many items the rank holds. */
    int goal;     /* How many it is dealt at most. */
    int purse;    /* The hand whose `funds` pay for its items; at first its own. */
    int funds;    /* How many more items the ranks with this purse may get; at first unlimited. */
    int borrowed; /* For a rank that got none, another's item; else DEAL_NONE. */
    int target;   /* Scratch: what the present round is to bring `held` to. */
    bool is_full; /* Scratch: nothing more can be found for it. */
    bool is_seen; /* Scratch: on the present search's path. */
};

struct deal {
    int rank_count;
    int item_count;
    struct hand *hands;
    int *holders; /* By item: a rank, or DEAL_NONE. */
    unsigned char *fits;
};

/* Every item starts free and barred to all. deal_close is due after a failure too. */
covey_status deal_open(struct deal *deal, int rank_count, int item_count);
void deal_close(struct deal *deal);

void deal_set_fit(struct deal *deal, int rank, int item, enum fit fit);
enum fit deal_fit(const struct deal *deal, int rank, int item);

/* Gives the ranks one item each in turn, until none can get closer to its goal. */
void deal_rounds(struct deal *deal);

/* Keeps each rank's count, but makes its items near ones and neighbours where it can. A rank with
 * a goal and no item then borrows the least used one that it fits. */
void deal_finish(struct deal *deal);

/* Whether the rank holds or borrows the item, and how many ranks do. */
bool deal_uses(const struct deal *deal, int rank, int item);
int deal_users(const struct deal *deal, int item);

#endif
