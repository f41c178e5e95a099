/* Finds out that no rank can go on. A rank joins a check only while its opening thread is blocked
 * and the rank is at rest, so a slow kernel, or a rank in its own code, keeps every check from
 * ending. If no rank stirs between two checks, and all messages have arrived, none ever will. */
#ifndef COVEY_CLUSTER_STALL_H
#define COVEY_CLUSTER_STALL_H

#include "base/status.h"
#include "node/wait.h"

#include <mpi.h>
#include <stdatomic.h>

struct cluster;

enum { CENSUS_FIELDS = 4 };

/* Under the cluster's lock, unless a comment says otherwise. */
struct stall {
    MPI_Comm comm; /* Ranks start checks at different points among their waves. */
    MPI_Datatype census_type;
    MPI_Op census_op;
    MPI_Request request;
    uint64_t census[CENSUS_FIELDS];
    uint64_t checks; /* That it has joined. */
    bool is_open;
    bool is_over;  /* It joins no more. */
    uint64_t sent; /* Messages, without the balancer's chatter. */
    uint64_t received;

    atomic_bool is_broken; /* For any thread. The ranks disagree, for good, and this is how: */
    char verdict[MESSAGE_CAPACITY];
};

/* Collective. */
void stall_open(struct cluster *cluster);
/* Collective, with the most checks that any rank has joined. */
void stall_settle(struct cluster *cluster, uint64_t checks);
void stall_close(struct cluster *cluster);

/* For the opening thread's wait. `obstacle` names what the thread itself keeps tasks waiting for,
 * or is NULL. The wait may have given up afterwards. */
void stall_look(struct cluster *cluster, struct wait *wait, bool is_at_rest, const char *obstacle);

/* Collective, after a wave in which every rank was in this call, and whose balance was not zero. */
void stall_judge_wave(struct cluster *cluster, const char *call, const char *failure);

/* For any thread, without the lock: the verdict, if there is one. */
covey_status stall_status(const struct cluster *cluster);

#endif
