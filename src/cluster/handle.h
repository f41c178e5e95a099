/* A handle as one rank knows it: its name across ranks, and where its current version is. */
#ifndef COVEY_CLUSTER_HANDLE_H
#define COVEY_CLUSTER_HANDLE_H

#include "cluster/cluster.h"

enum scope { SCOPE_PRIVATE, SCOPE_SHARED, SCOPE_PLACEHOLDER };

/* The kernels of a handle's reductions. */
struct reducer {
    covey_kernel *combine;
    covey_kernel *identity;
};

/* What changes is under the submission lock. */
struct covey_handle {
    struct cluster *cluster; /* NULL once it has been destroyed. */
    /* The owner's. Elsewhere it is a copy of the current version, or NULL. */
    struct data *data;
    enum scope scope;
    unsigned mode; /* While a task is being submitted: all its uses of the handle together. */
    int owner;
    int writer; /* The home that made the current version and kept it, unless that is the owner. */
    bool is_split;
    struct reducer reducer;
    struct reduction *reduction; /* While it has partial values, on any rank. */
    uint64_t id;
    uint64_t version;
    uint64_t history;  /* Of a shared one: a hash of what made its versions. */
    const char *maker; /* Of the current one, for messages. */
    uint64_t *holders; /* On the owner: a bit for each other rank with the current version. */
    uint64_t few_holders;
    struct list spread;
    struct shape shape;
    struct label label;
};

struct handle_config {
    enum scope scope;
    int owner;
    uint64_t id;
    struct shape shape;
    struct label label;
    struct origin origin;
    struct reducer reducer;
};

/* Takes the submission lock. On failure nothing is left to free. */
covey_status handle_open(covey_handle *handle, struct cluster *cluster,
                         const struct handle_config *config);

/* The rest is under the submission lock. These three need data_footprint reserved. The first opens
 * a handle that has no value until it is written, and returns false if memory ran out. */
bool handle_open_empty(covey_handle *handle, struct cluster *cluster,
                       const struct handle_config *config);
void handle_close(covey_handle *handle);

/* On the owner. The second returns whether the rank was a holder already. */
bool handle_has_holder(const covey_handle *handle, int rank);
bool handle_add_holder(covey_handle *handle, int rank);

/* Some rank other than the owner now has the current version. */
void handle_note_spread(covey_handle *handle);

/* A task at `home` makes a new version. Needs data_footprint reserved. */
void handle_advance(covey_handle *handle, struct signature signature, int home);

/* On every rank that has it. The last two need data_footprint reserved, and the first returns false
 * if memory ran out. */
bool handle_prepare_owner(covey_handle *handle, int owner);
void handle_set_owner(covey_handle *handle, int owner);
void handle_forget_copies(covey_handle *handle);

/* After a default wait, on every rank: forgets the copies of values that the user may now change.
 * False if memory ran out. */
bool handle_forget_user_copies(struct cluster *cluster);

#endif
