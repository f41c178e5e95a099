/* A task's home and the owner of a remote handle that it uses both note that use. If the ranks
 * agree, each pair of them notes the same uses in the same order. Under the submission lock. */
#ifndef COVEY_CLUSTER_JOURNAL_H
#define COVEY_CLUSTER_JOURNAL_H

#include "node/data.h"

enum { JOURNAL_ENTRIES = 1 << 15 };

enum role { AS_HOME, AS_OWNER, ROLES };

/* The uses so far between two ranks, in one role. */
struct sequence {
    uint64_t count;
    uint64_t chain; /* A hash of them all, in order. */
};

struct journal_entry {
    struct sequence sequence; /* With this one. */
    const char *kernel;
    struct label label;
    uint64_t version;
    struct shape shape;
    int peer;
    uint8_t role;
    uint8_t mode;
};

struct journal {
    struct sequence *sequences; /* By peer, and then by role. */
    struct journal_entry
        *entries; /* The latest ones, in a ring. They only serve to name a fault. */
    uint64_t count;
    uint64_t balance; /* The chains as home less those as owner: zero over a job that agrees. */
};

/* A task, or a call that takes its turn as one. The name lasts until close. */
struct signature {
    const char *name;
    uint64_t hash;
};

/* False without memory. Closing follows in any case, and accepts a zeroed journal. */
bool journal_open(struct journal *journal, int rank_count);
void journal_close(struct journal *journal);

/* Does nothing on a rank that is not exactly one of the home and the owner. */
void journal_note(const covey_handle *handle, unsigned mode, struct signature signature, int home);

static inline struct sequence *journal_sequence(const struct journal *journal, int peer,
                                                enum role role)
{
    return &journal->sequences[ROLES * (size_t)peer + role];
}

/* The pair's use with this number, from 1, or NULL if it has left the ring or is yet to come. */
const struct journal_entry *journal_find(const struct journal *journal, int peer, enum role role,
                                         uint64_t number);

#endif
