/* Every collective call is the same message wave, so ranks that are in different calls meet all the
 * same, and learn that they differ. */
#ifndef COVEY_CLUSTER_WAVE_H
#define COVEY_CLUSTER_WAVE_H

#include "cluster/cluster.h"

/* What a rank is doing. */
struct purpose {
    uint64_t hash; /* Of the call, and of what the ranks must agree on in it. */
    int rank;
    char text[100];
};

/* One rank's say, and after the wave that of all together. */
struct ballot {
    struct purpose lowest;
    struct purpose highest;
    struct audit audit;
    uint64_t packets_sent;
    uint64_t packets_received;
    uint64_t errands;
    uint64_t checks; /* For stalls: the most that a rank has joined. */
    int failure_rank;
    struct failure failure;
};

void wave_open(struct cluster *cluster);
void wave_close(struct cluster *cluster);

/* `call` names the call in messages, and `details` hashes whatever else must be alike. */
struct ballot ballot_create(const struct cluster *cluster, const char *call, uint64_t details);

/* On the opening thread, which runs tasks until every rank has cast its ballot. Once the ranks have
 * broken off, that is the ballot's failure, and only closing has waves. */
void wave_run(struct cluster *cluster, struct ballot *ballot);

/* Under the cluster's lock, and blocking: ends the wave that other ranks are in, and this one is
 * not. */
void wave_stand_in(struct cluster *cluster);

void ballot_note_verdict(const struct cluster *cluster, struct ballot *ballot);

static inline bool ballot_is_unanimous(const struct ballot *ballot)
{
    return ballot->lowest.hash == ballot->highest.hash;
}

/* Sets the error message if the ranks failed or disagree. */
covey_status ballot_status(const struct ballot *ballot);

#endif
