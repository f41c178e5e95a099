/* Balancers: which ranks trade tasks, and which tasks. Their callbacks are functions of estimates
 * alone. They are called by one thread at a time, must not block, and must not call Covey.
 * Times are in seconds. Later releases may append fields to the outlook and the deal. */
#ifndef COVEY_BALANCER_H
#define COVEY_BALANCER_H

#include <covey/types.h>

typedef struct covey_load {
    int rank;
    double seconds; /* Until its ready work drains. */
    double movable; /* The part of that which could run elsewhere. */
    double reserved[3];
} covey_load;

/* What a rank believes of the job. */
typedef struct covey_outlook {
    covey_load own;
    /* The few ranks that it has heard of, less those that have just turned it down. The time since
     * an estimate was made has been taken off it. */
    const covey_load *others;
    size_t other_count;
    int rank_count;
    double horizon; /* cluster.horizon. */
    double lead;    /* How long work has lately taken to arrive once it was asked for. */
    uint64_t random;
    void *user;
} covey_outlook;

/* A ready task that the other rank could run. */
typedef struct covey_candidate {
    double seconds_here; /* On the best kind of worker, of which there are `workers_here`. */
    double seconds_there;
    int workers_here;
    int workers_there;
    double transfer_here; /* To bring here what it reads and this rank lacks. */
    double transfer_there;
    double transfer_back; /* To bring back what it would write there. */
    bool follows;         /* Its data was last written there. */
    bool returns;         /* It is a guest, and the other rank is its home. */
    bool moves;           /* The balancer's answer. It arrives false. */
    double reserved[4];
} covey_candidate;

typedef struct covey_deal {
    covey_load here; /* With the candidates. */
    covey_load there;
    covey_candidate *candidates; /* The cheapest to move come first. */
    size_t candidate_count;
    /* Otherwise nobody asked: one task has just become ready, and either it follows its data or
     * the other rank has a GPU and this one has none. */
    bool is_asked;
    int rank_count;
    double latency; /* Of a message there and its answer. */
    double backlog; /* Until the inputs of the tasks that this rank has given away have left it. */
    double batch;   /* cluster.batch. */
    uint64_t random;
    void *user;
} covey_deal;

/* With neither `ask` nor `offer`, the rank neither gives nor takes tasks. */
typedef struct covey_balancer {
    size_t size;
    const char *name;                           /* For cluster.balancer, in lower case. */
    int (*ask)(const covey_outlook *outlook);   /* A rank to ask for work now, or COVEY_NO_RANK. */
    int (*offer)(const covey_outlook *outlook); /* A rank to invite to ask, or COVEY_NO_RANK. */
    void (*choose)(const covey_deal *deal);     /* Default: covey_deal_choose. */
    void *user;
} covey_balancer;

#define COVEY_BALANCER(...) ((covey_balancer){.size = sizeof(covey_balancer), __VA_ARGS__})

/* Moves the candidates that would finish sooner there, up to a batch. */
COVEY_API void covey_deal_choose(const covey_deal *deal);

#endif
