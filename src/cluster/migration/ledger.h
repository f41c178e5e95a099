/* What a rank believes of the others' loads: those of its O(log P) neighbours, and of a few heavy
 * and light ranks that it has heard of. For one thread at a time. */
#ifndef COVEY_CLUSTER_MIGRATION_LEDGER_H
#define COVEY_CLUSTER_MIGRATION_LEDGER_H

#include <covey/balancer.h>

enum {
    HEAVY_PLACES = 16,
    LIGHT_PLACES = 8,
    LEDGER_CAPACITY = HEAVY_PLACES + LIGHT_PLACES + 2 * 31,
    NAMED_RANKS = 4
};

/* A load as it is sent. Clocks differ between ranks, so it has an age and not a time. */
struct estimate {
    int32_t rank; /* COVEY_NO_RANK in an empty one. */
    float seconds;
    float movable;
    float age;
};

struct digest {
    struct estimate own;
    struct estimate named[NAMED_RANKS];
};

struct account {
    int rank; /* COVEY_NO_RANK in a free place. */
    bool is_first_hand;
    double seconds;
    double movable;
    double time; /* At which that was true. */
    double rest_until;
    double last_rest;
};

struct ledger {
    int rank;
    double horizon;
    uint64_t random;
    int count;
    /* The heavy places, the light ones, and then the neighbours'. */
    struct account accounts[LEDGER_CAPACITY];
};

/* The ranks a power of two ahead, counted from 0; COVEY_NO_RANK past the last. */
static inline int neighbour_of(int rank, int rank_count, int index)
{
    int64_t hop = INT64_C(1) << index;
    return hop < rank_count ? (int)((rank + hop) % rank_count) : COVEY_NO_RANK;
}

void ledger_open(struct ledger *ledger, int rank, int rank_count, double horizon);

uint64_t ledger_random(struct ledger *ledger);

static inline struct estimate estimate_of(covey_load load, double age)
{
    return (struct estimate){load.rank, (float)load.seconds, (float)load.movable, (float)age};
}

/* What a rank says of itself, or what this one expects of it after giving it work. */
void ledger_learn(struct ledger *ledger, struct estimate estimate, double now);

struct digest ledger_digest(struct ledger *ledger, covey_load own, double now);
void ledger_read_digest(struct ledger *ledger, const struct digest *digest, double now);

/* A rank that it has not heard of counts as idle. */
covey_load ledger_load(struct ledger *ledger, int rank, double now);

/* The largest movable load, and how old that estimate is. */
double ledger_heaviest(const struct ledger *ledger, double now, double *age);

/* Those that are not resting. Returns how many there are. */
size_t ledger_list(const struct ledger *ledger, double now, covey_load loads[LEDGER_CAPACITY]);

/* Leaves a rank alone for at least `seconds`, and for twice as long each time until it is woken. */
void ledger_rest(struct ledger *ledger, int rank, double now, double seconds);
void ledger_wake(struct ledger *ledger, int rank);
bool ledger_is_resting(struct ledger *ledger, int rank, double now);

#endif
