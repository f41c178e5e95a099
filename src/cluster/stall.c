/* Checks are reductions on a communicator of their own, which only a waiting thread tests. What
 * follows a stall may block, since every rank is known to be waiting. */
#include "cluster/stall.h"
#include "cluster/inquest.h"
#include "cluster/transfer.h"
#include "cluster/wave.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* The first two are summed. Of the others, the least counts. */
enum { STIRRED, UNDER_WAY, WAVES_JOINED, WAVE_AWAITED };

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature. */
static void combine(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    const uint64_t *other = in;
    uint64_t *kept = in_out;
    for (size_t i = 0; i < (size_t)*count * CENSUS_FIELDS; i++)
        kept[i] = i % CENSUS_FIELDS < WAVES_JOINED ? kept[i] + other[i]
                  : other[i] < kept[i]             ? other[i]
                                                   : kept[i];
}

void stall_open(struct cluster *cluster)
{
    struct stall *stall = &cluster->stall;
    MPI_Comm_dup(cluster->comm, &stall->comm);
    MPI_Type_contiguous(CENSUS_FIELDS, MPI_UINT64_T, &stall->census_type);
    MPI_Type_commit(&stall->census_type);
    MPI_Op_create(combine, true, &stall->census_op);
    stall->request = MPI_REQUEST_NULL;
    stall->is_open = true;
}

void stall_close(struct cluster *cluster)
{
    struct stall *stall = &cluster->stall;
    if (!stall->is_open)
        return;
    MPI_Op_free(&stall->census_op);
    MPI_Type_free(&stall->census_type);
    MPI_Comm_free(&stall->comm);
}

static void join_check(struct cluster *cluster, bool has_stirred, bool is_in_wave)
{
    struct stall *stall = &cluster->stall;
    stall->census[STIRRED] = has_stirred;
    stall->census[UNDER_WAY] = stall->sent - stall->received;
    stall->census[WAVES_JOINED] = cluster->waves + is_in_wave;
    stall->census[WAVE_AWAITED] = is_in_wave ? cluster->waves + 1 : UINT64_MAX;
    stall->checks++;
    MPI_Iallreduce(MPI_IN_PLACE, stall->census, 1, stall->census_type, stall->census_op,
                   stall->comm, &stall->request);
}

void stall_settle(struct cluster *cluster, uint64_t checks)
{
    struct stall *stall = &cluster->stall;
    if (!stall->is_open)
        return;
    MPI_Wait(&stall->request, MPI_STATUS_IGNORE);
    if (stall->checks < checks)
        join_check(cluster, true, false);
    MPI_Wait(&stall->request, MPI_STATUS_IGNORE);
}

covey_status stall_status(const struct cluster *cluster)
{
    return atomic_load(&cluster->stall.is_broken)
               ? (covey_status)FAIL(COVEY_ERROR_DISAGREEMENT, "%s", cluster->stall.verdict)
               : COVEY_OK;
}

/* With the error message. The ranks no longer know the same versions, or number their transfers
 * alike, so nothing shared can follow. */
static void break_off(struct cluster *cluster)
{
    struct stall *stall = &cluster->stall;
    snprintf(stall->verdict, sizeof stall->verdict, "%s", covey_error());
    atomic_store(&stall->is_broken, true);
    stall->is_over = true;
    failure_record(&cluster->node->failures, COVEY_ERROR_DISAGREEMENT, false, 0);
    transfer_abandon_all(cluster);
}

void stall_judge_wave(struct cluster *cluster, const char *call, const char *failure)
{
    bool is_named = inquest_finds_difference(cluster, cluster->comm, call, true);
    if (!is_named && failure)
        set_error("%s", failure);
    else if (!is_named)
        set_error("the ranks submitted different tasks before %s", call);
    break_off(cluster);
}

static bool on_any_rank(const struct cluster *cluster, bool holds)
{
    int any = holds;
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, cluster->stall.comm);
    return any;
}

/* Gives every rank the text of the lowest that has one, and returns that rank or INT_MAX. */
static int share_first(const struct cluster *cluster, const char *own, char text[MESSAGE_CAPACITY])
{
    int first = own ? cluster->rank : INT_MAX;
    snprintf(text, MESSAGE_CAPACITY, "%s", own ? own : "");
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, cluster->stall.comm);
    if (first != INT_MAX)
        MPI_Bcast(text, MESSAGE_CAPACITY, MPI_CHAR, first, cluster->stall.comm);
    return first;
}

/* One rank's hold may keep another's window, or its lookahead, from ever emptying. */
static bool lifts_limits(struct cluster *cluster, const struct wait *wait)
{
    bool is_lifted = admission_admit_all(&cluster->admission);
    if (wait->kind == WAIT_FOR_ROOM)
        seat_widen(cluster->node);
    return on_any_rank(cluster, is_lifted || wait->kind == WAIT_FOR_ROOM);
}

static bool ends_waits_for_tasks(struct cluster *cluster, struct wait *wait, const char *obstacle)
{
    char text[MESSAGE_CAPACITY];
    int culprit = share_first(cluster, obstacle, text);
    if (culprit == INT_MAX || !on_any_rank(cluster, wait->kind == WAIT_FOR_TASKS))
        return false;
    set_error("every rank is waiting, and on rank %d the waiting thread %s", culprit, text);
    wait->has_given_up = wait->kind == WAIT_FOR_TASKS;
    return true;
}

static void name_calls(const struct cluster *cluster, const struct wait *wait)
{
    char first[MESSAGE_CAPACITY];
    char second[MESSAGE_CAPACITY];
    share_first(cluster, wait->call, first);
    int other = share_first(cluster, strcmp(wait->call, first) ? wait->call : NULL, second);
    if (other == INT_MAX)
        set_error("every rank is in %s, waiting for the others", first);
    else
        set_error("rank 0 is in %s, but rank %d is in %s, and neither can go on", first, other,
                  second);
}

static void resolve(struct cluster *cluster, struct wait *wait, const char *obstacle)
{
    bool is_collective = wait->kind == WAIT_FOR_ALL || wait->kind == WAIT_FOR_RANKS;
    if (!inquest_finds_difference(cluster, cluster->stall.comm, is_collective ? wait->call : NULL,
                                  false)) {
        if (lifts_limits(cluster, wait) || ends_waits_for_tasks(cluster, wait, obstacle))
            return;
        name_calls(cluster, wait);
    }
    /* A rank in covey_close returns only once all have come there. */
    if (cluster->rank == 0)
        warn("%s", covey_error());
    if (cluster->stall.census[WAVE_AWAITED] != UINT64_MAX && wait->kind != WAIT_FOR_RANKS)
        wave_stand_in(cluster);
    break_off(cluster);
}

static bool has_found_stall(struct stall *stall)
{
    int is_done = 0;
    MPI_Test(&stall->request, &is_done, MPI_STATUS_IGNORE);
    /* A wave that every rank has joined will end by itself. */
    return is_done && !stall->census[STIRRED] && !stall->census[UNDER_WAY] &&
           stall->census[WAVE_AWAITED] > stall->census[WAVES_JOINED];
}

void stall_look(struct cluster *cluster, struct wait *wait, bool is_at_rest, const char *obstacle)
{
    struct stall *stall = &cluster->stall;
    if (!stall->is_open || stall->is_over)
        return;
    wait->has_reported &= is_at_rest;
    if (stall->request != MPI_REQUEST_NULL && has_found_stall(stall)) {
        /* Another thread may have acted, which no count foresees. */
        if (!on_any_rank(cluster, !wait->has_reported))
            resolve(cluster, wait, obstacle);
        wait->has_reported = false;
    } else if (stall->request == MPI_REQUEST_NULL && is_at_rest) {
        join_check(cluster, !wait->has_reported, wait->kind == WAIT_FOR_RANKS);
        wait->has_reported = true;
    }
}
