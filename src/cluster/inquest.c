/* Each rank compares its sequences with its peers'. The first pair that differs then bisects its
 * two chains. Only the opening thread writes the journal, and that is the one which is here. */
#include "cluster/inquest.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_CAPACITY = 224 };

struct report {
    struct sequence sequences[ROLES];
    uint64_t is_finished;
};

/* Two ranks, by role. */
struct pair {
    struct cluster *cluster;
    MPI_Comm comm;
    int ranks[ROLES];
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
    const struct sequence *other = &report->sequences[ROLES - 1 - role];
    uint64_t count = journal_sequence(journal, peer, role)->count;
    uint64_t chain = 0;
    if (count < other->count)
        return false;
    return (count > other->count && report->is_finished) ||
           (find_chain(journal, peer, role, other->count, &chain) && chain != other->chain);
}

/* Its home times the number of ranks, plus its owner; or INT64_MAX. */
static int64_t find_pair(struct cluster *cluster, MPI_Comm comm, bool is_finished)
{
    int count = cluster->rank_count;
    size_t bytes = (size_t)count * sizeof(struct report);
    struct report *reports = memset(post_resize(&cluster->post, NULL, bytes), 0, bytes);
    for (int peer = 0; peer < count; peer++)
        reports[peer] = (struct report){{*journal_sequence(&cluster->journal, peer, AS_HOME),
                                         *journal_sequence(&cluster->journal, peer, AS_OWNER)},
                                        is_finished};
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, reports, sizeof *reports, MPI_BYTE, comm);
    int64_t first = INT64_MAX;
    for (int peer = 0; peer < count; peer++) {
        int64_t pairs[] = {(int64_t)cluster->rank * count + peer,
                           (int64_t)peer * count + cluster->rank};
        for (enum role role = AS_HOME; role < ROLES; role++)
            if (pairs[role] < first && differs(&cluster->journal, peer, role, &reports[peer]))
                first = pairs[role];
    }
    free(reports);
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_MIN, comm);
    return first;
}

static int peer_in(const struct pair *pair, enum role role)
{
    return pair->ranks[ROLES - 1 - role];
}

enum likeness { ALIKE, UNLIKE, FORGOTTEN };

static enum likeness compare_first(const struct pair *pair, uint64_t count)
{
    const struct journal *journal = &pair->cluster->journal;
    struct {
        uint64_t chain;
        uint64_t is_known;
        uint64_t is_reached;
    } sides[ROLES] = {0};
    for (enum role role = AS_HOME; role < ROLES; role++) {
        int peer = peer_in(pair, role);
        if (pair->cluster->rank == pair->ranks[role]) {
            sides[role].is_reached = count <= journal_sequence(journal, peer, role)->count;
            sides[role].is_known = find_chain(journal, peer, role, count, &sides[role].chain);
        }
        MPI_Bcast(&sides[role], sizeof *sides, MPI_BYTE, pair->ranks[role], pair->comm);
    }
    if (!sides[AS_HOME].is_reached || !sides[AS_OWNER].is_reached)
        return UNLIKE;
    if (!sides[AS_HOME].is_known || !sides[AS_OWNER].is_known)
        return FORGOTTEN;
    return sides[AS_HOME].chain == sides[AS_OWNER].chain ? ALIKE : UNLIKE;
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
    if (mode == COVEY_MODE_REDUCE)
        return "reduce into";
    if (mode == COVEY_MODE_READ || mode == COVEY_MODE_WRITE)
        return mode == COVEY_MODE_READ ? "read" : "write";
    return mode == COVEY_MODE_UPDATE ? "update" : "commutatively update";
}

static void describe(const struct pair *pair, enum role role, uint64_t number, const char *call,
                     char text[TEXT_CAPACITY])
{
    const struct journal *journal = &pair->cluster->journal;
    const struct journal_entry *entry = journal_find(journal, peer_in(pair, role), role, number);
    if (entry)
        snprintf(text, TEXT_CAPACITY,
                 "has \"%.50s\" %s %.90s (version %llu, %zu by %zu of %zu bytes)", entry->kernel,
                 verb_of(entry->mode), label_describe(entry->label).text,
                 (unsigned long long)entry->version, entry->shape.rows, entry->shape.columns,
                 entry->shape.element_size);
    else if (number > journal_sequence(journal, peer_in(pair, role), role)->count)
        snprintf(text, TEXT_CAPACITY, "has no such task%s%s", call ? " before " : "",
                 call ? call : "");
    else
        snprintf(text, TEXT_CAPACITY, "has forgotten it");
    MPI_Bcast(text, TEXT_CAPACITY, MPI_CHAR, pair->ranks[role], pair->comm);
}

bool inquest_finds_difference(struct cluster *cluster, MPI_Comm comm, const char *call)
{
    int64_t first = find_pair(cluster, comm, call != NULL);
    if (first == INT64_MAX)
        return false;
    struct pair pair = {
        cluster, comm, {(int)(first / cluster->rank_count), (int)(first % cluster->rank_count)}};
    uint64_t number = bisect(&pair);
    bool is_first = compare_first(&pair, number - 1) == ALIKE;
    char texts[ROLES][TEXT_CAPACITY];
    for (enum role role = AS_HOME; role < ROLES; role++)
        describe(&pair, role, number, call, texts[role]);
    set_error(
        "the ranks submitted different tasks: %s use %llu on rank %d of rank %d's handles, rank %d "
        "%s, but rank %d %s",
        is_first ? "at" : "some time before", (unsigned long long)number, pair.ranks[AS_HOME],
        pair.ranks[AS_OWNER], pair.ranks[AS_HOME], texts[AS_HOME], pair.ranks[AS_OWNER],
        texts[AS_OWNER]);
    return true;
}
