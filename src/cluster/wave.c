/* A non-blocking reduction of ballots. */
#include "cluster/wave.h"
#include "base/hash.h"

#include <string.h>

struct wave {
    struct completion completion;
    struct cluster *cluster;
    atomic_bool is_over;
};

/* A cause comes before its consequences; after that, only the rank is comparable. */
static bool failure_precedes(const struct ballot *one, const struct ballot *other)
{
    if (!one->failure.status || !other->failure.status)
        return one->failure.status;
    if (one->failure.is_consequence != other->failure.is_consequence)
        return other->failure.is_consequence;
    return one->failure_rank < other->failure_rank;
}

static void keep_extreme(struct purpose *kept, const struct purpose *other, bool is_lowest)
{
    if (other->hash == kept->hash ? other->rank < kept->rank
                                  : (other->hash < kept->hash) == is_lowest)
        *kept = *other;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature. */
static void combine(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (size_t i = 0; i < (size_t)*count; i++) {
        /* MPI's own buffers of bytes need not be aligned. */
        struct ballot other;
        struct ballot kept;
        memcpy(&other, (char *)in + i * sizeof other, sizeof other);
        memcpy(&kept, (char *)in_out + i * sizeof kept, sizeof kept);
        keep_extreme(&kept.lowest, &other.lowest, true);
        keep_extreme(&kept.highest, &other.highest, false);
        audit_combine(&kept.audit, &other.audit);
        kept.packets_sent += other.packets_sent;
        kept.packets_received += other.packets_received;
        kept.errands += other.errands;
        kept.checks = other.checks > kept.checks ? other.checks : kept.checks;
        if (failure_precedes(&other, &kept)) {
            kept.failure = other.failure;
            kept.failure_rank = other.failure_rank;
        }
        memcpy((char *)in_out + i * sizeof kept, &kept, sizeof kept);
    }
}

void wave_open(struct cluster *cluster)
{
    MPI_Type_contiguous(sizeof(struct ballot), MPI_BYTE, &cluster->ballot_type);
    MPI_Type_commit(&cluster->ballot_type);
    MPI_Op_create(combine, true, &cluster->ballot_op);
    cluster->has_ballots = true;
}

void wave_close(struct cluster *cluster)
{
    if (!cluster->has_ballots)
        return;
    MPI_Op_free(&cluster->ballot_op);
    MPI_Type_free(&cluster->ballot_type);
}

struct ballot ballot_create(const struct cluster *cluster, const char *call, uint64_t details)
{
    struct purpose purpose = {.hash = hash_add(hash_text(call), details), .rank = cluster->rank};
    snprintf(purpose.text, sizeof purpose.text, "%s", call);
    return (struct ballot){.lowest = purpose, .highest = purpose, .failure_rank = cluster->rank};
}

static void end_wave(struct completion *completion)
{
    struct wave *wave = CONTAINER(completion, struct wave, completion);
    struct node *node = wave->cluster->node;
    wave->cluster->waves++;
    atomic_store(&wave->is_over, true);
    seat_wake_callers(node);
}

static bool is_over(void *wave)
{
    return atomic_load(&((struct wave *)wave)->is_over);
}

static void cast(struct cluster *cluster, struct ballot *ballot, const char *call)
{
    struct wave wave = {.completion.done = end_wave, .cluster = cluster};
    spin_lock(&cluster->lock);
    ballot->packets_sent = cluster->post.packets_sent;
    ballot->packets_received = cluster->post.packets_received;
    ballot->errands = atomic_load(&cluster->errands) + cluster->run_bytes;
    ballot->checks = cluster->stall.checks;
    MPI_Iallreduce(MPI_IN_PLACE, ballot, 1, cluster->ballot_type, cluster->ballot_op, cluster->comm,
                   post_track(&cluster->post, &wave.completion));
    cluster_unlock(cluster);
    seat_wait(cluster->node, &(struct wait){.kind = WAIT_FOR_RANKS,
                                            .call = call,
                                            .is_opener = true,
                                            .is_over = is_over,
                                            .context = &wave});
}

void ballot_note_verdict(const struct cluster *cluster, struct ballot *ballot)
{
    if (!stall_status(cluster))
        return;
    ballot->failure.status = COVEY_ERROR_DISAGREEMENT;
    snprintf(ballot->failure.message, sizeof ballot->failure.message, "%s", covey_error());
}

void wave_run(struct cluster *cluster, struct ballot *ballot)
{
    if (cluster->rank_count == 1)
        return;
    /* MPI has the ballot meanwhile. */
    const struct purpose own = ballot->lowest;
    if (cluster->is_closing || !stall_status(cluster))
        cast(cluster, ballot, own.text);
    /* Two homes of a reduction can differ unknown to the owner, and then a transfer fails. */
    bool has_failed = ballot->failure.status == COVEY_ERROR_DISAGREEMENT;
    if ((has_failed || !audit_passes(&ballot->audit)) && ballot_is_unanimous(ballot) &&
        !stall_status(cluster)) {
        spin_lock(&cluster->lock);
        stall_judge_wave(cluster, own.text, has_failed ? ballot->failure.message : NULL);
        cluster_unlock(cluster);
    }
    ballot_note_verdict(cluster, ballot);
}

void wave_stand_in(struct cluster *cluster)
{
    struct ballot ballot = ballot_create(cluster, "a stall", 0);
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &ballot, 1, cluster->ballot_type, cluster->ballot_op,
                   cluster->comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    cluster->waves++;
}

static covey_status describe_difference(const struct ballot *ballot)
{
    bool is_in_order = ballot->lowest.rank < ballot->highest.rank;
    const struct purpose *first = is_in_order ? &ballot->lowest : &ballot->highest;
    const struct purpose *second = is_in_order ? &ballot->highest : &ballot->lowest;
    if (strcmp(first->text, second->text) == 0)
        return FAIL(COVEY_ERROR_DISAGREEMENT, "ranks %d and %d gave different arguments to %s",
                    first->rank, second->rank, first->text);
    return FAIL(COVEY_ERROR_DISAGREEMENT, "rank %d is in %s, but rank %d is in %s", first->rank,
                first->text, second->rank, second->text);
}

covey_status ballot_status(const struct ballot *ballot)
{
    if (ballot->failure.status)
        return FAIL(ballot->failure.status, "%s", ballot->failure.message);
    if (!ballot_is_unanimous(ballot))
        return describe_difference(ballot);
    return COVEY_OK;
}
