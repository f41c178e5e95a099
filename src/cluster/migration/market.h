/* Where ranks tell one another their loads and ask for work, as a balancer directs. It knows
 * neither MPI nor tasks, so a simulation can drive it. For one thread at a time. */
#ifndef COVEY_CLUSTER_MIGRATION_MARKET_H
#define COVEY_CLUSTER_MIGRATION_MARKET_H

#include "cluster/migration/ledger.h"

enum note_kind {
    NOTE_NEWS,
    NOTE_INVITATION, /* To ask. */
    NOTE_REQUEST,
    NOTE_GRANT, /* It follows the tasks that were given. */
    NOTE_REFUSAL
};

struct note {
    enum note_kind kind;
    float delay; /* In a request, the asker's round trip; in a grant, that of the tasks' inputs. */
    struct digest digest;
};

struct market_config {
    int rank;
    int rank_count;
    const covey_balancer *balancer;
    double horizon;
    double batch;
    void (*send)(void *context, int peer, const struct note *note);
    void *context;
};

/* A rank's state when it calls. `load.movable` is zero while it may not give tasks. */
struct stance {
    double now;
    covey_load load;
    bool may_take;
};

struct market {
    struct market_config config;
    struct ledger ledger;
    int asked; /* The rank whose answer is awaited, or COVEY_NO_RANK. */
    double asked_at;
    int refusals; /* In a row, from ranks with nothing to give. */
    double round_trip;
    double lead;
    double sending_until;
    /* The lowest that this rank's movable load, and the heaviest other load, have been since it
     * last spread the news. */
    double own_low;
    double other_low;
    double own_news; /* Its movable load when that last was news. */
    double told_at;
    double relayed_at;
};

void market_open(struct market *market, const struct market_config *config);

/* Call it often. It spreads news, asks and invites as is due. */
void market_step(struct market *market, const struct stance *stance);

/* Tells one rank of this one's load, if that is large enough to be news. Returns whether it is. */
bool market_warn(struct market *market, const struct stance *stance, int peer);

/* Follow a request with market_answer. */
void market_hear(struct market *market, const struct stance *stance, const struct note *note);

/* Has the balancer choose among the candidates, for the rank that sent `request`. With NULL for
 * that, one task has become ready and might go to `peer`. Returns how many move. */
size_t market_choose(struct market *market, const struct stance *stance, int peer,
                     const struct note *request, covey_candidate *candidates, size_t count);

/* Once the chosen tasks have been sent. */
void market_answer(struct market *market, const struct stance *stance, int peer,
                   const covey_candidate *candidates, size_t count);

#endif
