/* Each rank compares its sequences with its peers'. The first pair that differs then bisects its
 * two chains. Only the opening thread writes the journal, and that is the one which is here. */
#include "cluster/inquest.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_CAPACITY = 224, SIDES = 2 };

/* What a rank tells a peer: its sequences with that peer, and as the witness of its own tasks. */
struct report {
    struct sequence sequences[ROLES];
    uint64_t is_finished;
};

/* One of a rank's sequences. */
struct side {
    int rank;
    int peer;
    enum role role;
};

/* Two sequences that should be the same. */
struct pair {
    struct cluster *cluster;
    MPI_Comm comm;
    struct side sides[SIDES];
};

/* Of the first uses. False if that is no longer known. */
static bool find_chain(const struct journal *journal, int peer, enum role role, uint64_t count,
                       uint64_t *chain)
{
    const struct sequence *sequence = journal_sequence(journal, peer, role);
    const struct journal_entry *entry =
        count == 0 || count == sequence->count ? NULL : journal_find(journal, peer, role, count);
    *chain = entry ? entry->sequence.chain : count ? sequence->chain : 0;
    return entry || count == 0 || count == sequence->count;
}

/* The rank that is ahead judges. The other may only be slower, unless it has finished. */
static bool differs(const struct journal *journal, int peer, enum role role,
                    const struct report *report)
{
    const struct sequence *other = &report->sequences[role == AS_HOME ? AS_OWNER : AS_HOME];
    uint64_t count = journal_sequence(journal, peer, role)->count;
    uint64_t chain = 0;
    if (count < other->count)
        return false;
    return (count > other->count && report->is_finished) ||
           (find_chain(journal, peer, role, other->count, &chain) && chain != other->chain);
}

/* A witness with fewer tasks than their home may have left the others out. */
static bool contradicts(const struct journal *journal, int home, const struct report *report)
{
    const struct sequence *seen = journal_sequence(journal, home, AS_WITNESS);
    const struct sequence *run = &report->sequences[AS_WITNESS];
    return seen->count > run->count || (seen->count == run->count && seen->chain != run->chain);
}

static struct report *exchange_reports(struct cluster *cluster, MPI_Comm comm, bool is_finished)
{
    const struct journal *journal = &cluster->journal;
    size_t bytes = (size_t)cluster->rank_count * sizeof(struct report);
    struct report *reports = memset(post_resize(&cluster->post, NULL, bytes), 0, bytes);
    for (int peer = 0; peer < cluster->rank_count; peer++)
        reports[peer] = (struct report){{*journal_sequence(journal, peer, AS_HOME),
                                         *journal_sequence(journal, peer, AS_OWNER),
                                         *journal_sequence(journal, cluster->rank, AS_WITNESS)},
                                        is_finished};
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, reports, sizeof *reports, MPI_BYTE, comm);
    return reports;
}

/* A pair is numbered by its two ranks. Homes and owners come before witnesses and homes. */
static int64_t number_pair(const struct cluster *cluster, int peer, enum role role)
{
    int64_t count = cluster->rank_count;
    if (role == AS_OWNER)
        return peer * count + cluster->rank;
    return (role == AS_WITNESS ? count * count : 0) + cluster->rank * count + peer;
}

static bool find_pair(struct pair *pair, bool is_finished, bool hears_witnesses)
{
    struct cluster *cluster = pair->cluster;
    struct report *reports = exchange_reports(cluster, pair->comm, is_finished);
    int count = cluster->rank_count;
    int64_t first = INT64_MAX;
    for (int peer = 0; peer < count; peer++)
        for (enum role role = AS_HOME; role < (hears_witnesses ? ROLES : AS_WITNESS); role++)
            if (number_pair(cluster, peer, role) < first &&
                (role == AS_WITNESS ? contradicts(&cluster->journal, peer, &reports[peer])
                                    : differs(&cluster->journal, peer, role, &reports[peer])))
                first = number_pair(cluster, peer, role);
    free(reports);
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_MIN, pair->comm);
    int one = (int)(first / count % count);
    int other = (int)(first % count);
    bool is_witness = first / count >= count;
    pair->sides[0] = (struct side){one, other, is_witness ? AS_WITNESS : AS_HOME};
    pair->sides[1] =
        (struct side){other, is_witness ? other : one, is_witness ? AS_WITNESS : AS_OWNER};
    return first != INT64_MAX;
}

enum likeness { ALIKE, UNLIKE, FORGOTTEN };

static enum likeness compare_first(const struct pair *pair, uint64_t count)
{
    const struct journal *journal = &pair->cluster->journal;
    struct {
        uint64_t chain;
        uint64_t is_known;
        uint64_t is_reached;
    } views[SIDES] = {0};
    for (int i = 0; i < SIDES; i++) {
        struct side side = pair->sides[i];
        if (pair->cluster->rank == side.rank) {
            views[i].is_reached = count <= journal_sequence(journal, side.peer, side.role)->count;
            views[i].is_known = find_chain(journal, side.peer, side.role, count, &views[i].chain);
        }
        MPI_Bcast(&views[i], sizeof *views, MPI_BYTE, side.rank, pair->comm);
    }
    if (!views[0].is_reached || !views[1].is_reached)
        return UNLIKE;
    if (!views[0].is_known || !views[1].is_known)
        return FORGOTTEN;
    return views[0].chain == views[1].chain ? ALIKE : UNLIKE;
}

/* The number of the first use from which the chains are known to differ. */
static uint64_t bisect(const struct pair *pair)
{
    uint64_t before = 0;
    uint64_t unlike = (uint64_t)1 << 62;
    while (unlike - before > 1) {
        uint64_t middle = before + (unlike - before) / 2;
        *(compare_first(pair, middle) == UNLIKE ? &unlike : &before) = middle;
    }
    return unlike;
}

static const char *verb_of(unsigned mode)
{
    if (mode == COVEY_MODE_REDUCE || mode == JOURNAL_OUTDATES)
        return mode == COVEY_MODE_REDUCE ? "reduce into" : "outdate a copy of";
    if (mode == COVEY_MODE_READ || mode == COVEY_MODE_WRITE)
        return mode == COVEY_MODE_READ ? "read" : "write";
    return mode == COVEY_MODE_UPDATE ? "update" : "commutatively update";
}

static void describe_entry(const struct journal_entry *entry, char text[TEXT_CAPACITY])
{
    int length = snprintf(text, TEXT_CAPACITY, "has \"%.40s\" %s %.80s", entry->kernel,
                          verb_of(entry->mode), label_describe(entry->label).text);
    char maker[64] = "";
    if (entry->maker)
        snprintf(maker, sizeof maker, "%s \"%.30s\"",
                 entry->mode == COVEY_MODE_REDUCE ? ", combined by" : " from", entry->maker);
    if (entry->role != AS_WITNESS)
        snprintf(text + length, (size_t)(TEXT_CAPACITY - length),
                 " (version %llu%s, %s%zu by %zu of %zu bytes)", (unsigned long long)entry->version,
                 maker, entry->has_copy ? "copied already, " : "", entry->shape.rows,
                 entry->shape.columns, entry->shape.element_size);
}

static void describe(const struct pair *pair, struct side side, uint64_t number, const char *call,
                     char text[TEXT_CAPACITY])
{
    const struct journal *journal = &pair->cluster->journal;
    const struct journal_entry *entry = journal_find(journal, side.peer, side.role, number);
    if (entry)
        describe_entry(entry, text);
    else if (number > journal_sequence(journal, side.peer, side.role)->count)
        snprintf(text, TEXT_CAPACITY, "has no such task%s%s", call ? " before " : "",
                 call ? call : "");
    else
        snprintf(text, TEXT_CAPACITY, "has forgotten it");
    MPI_Bcast(text, TEXT_CAPACITY, MPI_CHAR, side.rank, pair->comm);
}

static void name_difference(const struct pair *pair, const char *call)
{
    const struct side *sides = pair->sides;
    bool is_witness = sides[0].role == AS_WITNESS;
    unsigned long long number = bisect(pair);
    const char *when = compare_first(pair, number - 1) == ALIKE ? "at" : "some time before";
    char texts[SIDES][TEXT_CAPACITY];
    for (int i = 0; i < SIDES; i++)
        describe(pair, sides[i], number, call, texts[i]);
    if (strcmp(texts[0], texts[1]) == 0)
        snprintf(texts[1], TEXT_CAPACITY, "has it with %s",
                 is_witness ? "other handles" : "other earlier writers, another key or `identity`");
    if (is_witness)
        set_error("%s rank %d's task %llu since the last wait", when, sides[1].rank, number);
    else
        set_error("%s use %llu on rank %d of rank %d's handles", when, number, sides[0].rank,
                  sides[1].rank);
    set_error("the ranks submitted different tasks: %s, rank %d %s, but rank %d %s", covey_error(),
              sides[0].rank, texts[0], sides[1].rank, texts[1]);
}

bool inquest_finds_difference(struct cluster *cluster, MPI_Comm comm, const char *call,
                              bool is_after_wave)
{
    struct pair pair = {.cluster = cluster, .comm = comm};
    bool is_found = find_pair(&pair, call != NULL, is_after_wave);
    if (is_found)
        name_difference(&pair, call);
    return is_found;
}
