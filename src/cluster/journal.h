/* A task's home and the owner of a remote handle that it uses both note that use. If the ranks
 * agree, each pair of them notes the same uses in the same order. Each rank also notes every shared
 * task that it submits, which finds a home that strays on its own handles. Under the submission
 * lock. */
#ifndef COVEY_CLUSTER_JOURNAL_H
#define COVEY_CLUSTER_JOURNAL_H

#include "node/data.h"

#include <covey/task.h>

enum { JOURNAL_ENTRIES = 1 << 15 };

/* A witness's peer is the task's home, which may be itself. It starts again at each wait. */
enum role { AS_HOME, AS_OWNER, AS_WITNESS, ROLES };

/* In place of a mode: a write that ends another rank's copy. */
enum { JOURNAL_OUTDATES = 0 };

/* The uses so far between two ranks, in one role. */
struct sequence {
    uint64_t count;
    uint64_t chain; /* A hash of them all, in order. */
};

struct journal_entry {
    struct sequence sequence; /* With this one. */
    const char *kernel;
    const char *maker; /* Of the version, if any. For a reduction, its `combine`. */
    struct label label;
    uint64_t version;
    struct shape shape;
    int peer;
    uint8_t role;
    uint8_t mode;
    bool has_copy; /* The home had the version already. */
};

/* The latest entries. They only serve to name a fault. */
struct ring {
    struct journal_entry *entries;
    uint64_t count;
};

struct journal {
    struct sequence *sequences; /* By peer, and then by role. */
    struct ring uses;
    struct ring tasks;
    uint64_t balance; /* The chains as home less those as owner: zero over a job that agrees. */
    struct sequence witnessed; /* Summed over the homes. */
};

/* What a wait compares, for one rank or for several. A rank may leave tasks out, but it cannot have
 * more than their homes have together, and if it has as many then it must have the same. */
struct audit {
    uint64_t balance;
    struct sequence homed;
    uint64_t most_witnessed;
    uint64_t lowest_chain; /* Among the ranks that witnessed the most. */
    uint64_t highest_chain;
};

/* A task, or a call that takes its turn as one. The name lasts until close. */
struct signature {
    const char *name;
    uint64_t hash;
};

struct signature signature_of_task(const covey_task *task);
struct signature signature_of_call(const char *name);

/* False without memory. Closing follows in any case, and accepts a zeroed journal. */
bool journal_open(struct journal *journal, int rank_count);
void journal_close(struct journal *journal);

/* Before the use changes the handle. Does nothing on a rank that is not exactly one of the home and
 * the owner. */
void journal_note(const covey_handle *handle, unsigned mode, struct signature signature, int home);

/* `task` is the program's, and is shared. */
void journal_witness(struct journal *journal, const covey_task *task, int home);
void journal_forget_witnessed(struct journal *journal, int rank_count);

static inline struct sequence *journal_sequence(const struct journal *journal, int peer,
                                                enum role role)
{
    return &journal->sequences[ROLES * (size_t)peer + role];
}

/* The pair's use with this number, from 1, or NULL if it has left the ring or is yet to come. */
const struct journal_entry *journal_find(const struct journal *journal, int peer, enum role role,
                                         uint64_t number);

struct audit journal_audit(const struct journal *journal, int rank);
void audit_combine(struct audit *kept, const struct audit *other);

/* Once it is of all the ranks. */
bool audit_passes(const struct audit *audit);

#endif
