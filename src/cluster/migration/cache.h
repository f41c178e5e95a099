/* The values that a rank keeps for other homes: the inputs of its guests, and their results. An
 * entry belongs to one data of one home, which orders all that happens to it. */
#ifndef COVEY_CLUSTER_MIGRATION_CACHE_H
#define COVEY_CLUSTER_MIGRATION_CACHE_H

#include "cluster/migration/state.h"

struct entry {
    struct list age;
    struct migration *migration;
    struct data *data;
    uint64_t serial; /* 0 while a guest is yet to make it, and once its home has given it up. */
    int home;
    size_t users;
    bool is_sole;    /* Its home has no copy, so it cannot simply be dropped. */
    bool is_leaving; /* Its home has been asked to take it back. */
    struct watcher arrival;
    double arrival_seconds;
};

void cache_open(struct cache *cache, size_t limit);

/* What a value counts against the limit. */
size_t cache_footprint(size_t bytes);

/* These need the submission lock, with data_footprint and transfer_footprint reserved. */
struct entry *cache_create(struct migration *migration, int home, struct shape shape);
void cache_fetch(struct entry *entry, struct value_message fetch, bool wants_gpu);

/* The rest takes that lock itself. The first returns NULL if the value is not there. */
struct entry *cache_use(struct cache *cache, uint64_t serial);
/* Drops unused copies until `bytes` more fit, and returns whether they do. If results are taking
 * most of the room, asks their homes to take some back. */
bool cache_make_room(struct migration *migration, size_t bytes);
/* Ends a use that has left the value as it was, has made it this result, or has ruined it. */
void cache_release(struct entry *entry);
void cache_release_result(struct entry *entry, uint64_t serial);
void cache_release_ruined(struct entry *entry);

void cache_serve_recall(struct migration *migration, const struct value_message *recall);
void cache_forget(struct migration *migration, uint64_t serial);
void cache_drop_all(struct migration *migration);

#endif
