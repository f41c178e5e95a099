/* What the parts of migration share. All of it is under the cluster's lock, unless a comment says
 * otherwise. The parts take the submission lock themselves, except where they say that it is held.
 *
 *   home                                      guest rank
 *                    <- MENU, a request
 *   TASK ->                                   and a grant after the last
 *                    <- FETCH                 for each value that it lacks; then a transfer
 *                    <- VERDICT               the task has ended, or is returned
 *   RECALL ->                                 the home needs a result; then a transfer
 *                    <- RECLAIM               the cache is filling; the home recalls in due order
 *   FORGET ->                                 the value is outdated */
#ifndef COVEY_CLUSTER_MIGRATION_STATE_H
#define COVEY_CLUSTER_MIGRATION_STATE_H

#include "cluster/migration/market.h"
#include "cluster/migration/migration.h"
#include "cluster/transfer.h"
#include "node/kernel.h"
#include "node/passport.h"

/* A task whose uses and arguments take more than this stays at home. */
enum { LONGEST_TASK_MESSAGE = 1 << 20 };

struct task_use {
    uint64_t serial; /* The home's name for the value that it reads. */
    uint64_t stamp;
    struct shape shape;
    uint32_t mode;  /* 0 if an earlier use has the same data, */
    uint32_t first; /* which is this one. */
};

struct task_message {
    struct header header;
    uint64_t number; /* A serial. Those after it name what the uses write. */
    uint64_t kernel;
    int32_t priority; /* Its own, which adds to its queue's. */
    int32_t queue_priority;
    uint32_t has_queue;
    uint32_t restriction;
    uint32_t use_count;
    uint32_t args_size;
    struct task_use uses[]; /* Followed by the arguments. */
};

/* The flags of a VERDICT. */
enum verdict { VERDICT_DONE, VERDICT_RETURNED, VERDICT_FAILED, VERDICT_SKIPPED };

struct verdict_message {
    struct header header;
    uint64_t number;
    struct estimate load;
    uint64_t status;
    char cause[];
};

/* A FETCH, a RECALL, a RECLAIM or a FORGET. Only the first names a task and its use. A PROBE has
 * its size for a serial. */
struct value_message {
    struct header header;
    uint64_t serial;
    uint64_t task;
    uint64_t use;
    uint64_t transfer;
};

/* What may be sent over a link that has not been timed. */
enum { UNTIMED_BYTES = 32 << 10 };

struct partner {
    struct menu *menu; /* Its latest, or NULL. */
    size_t exports;    /* This rank's tasks that are there. */
    size_t guests;     /* Its tasks that are here. */
    struct list home;  /* Among the homes of guests, while it has any. */
    double warned_of;  /* This rank's load, as that home knows it. */
    double probed;     /* The bytes of the largest probe sent to it. */
    double probed_at;
    /* What was true when it was last sent this rank's menu. */
    uint64_t told_state;
    double told_at;
};

/* The values that a rank keeps for other homes. */
struct cache {
    struct map entries; /* By serial. */
    struct list spare;  /* Unused copies, the least recently used first. */
    struct list sole;   /* Likewise, unused results that their homes lack and were not offered. */
    size_t limit;
    size_t bytes;
    size_t spare_bytes;
    size_t leaving_bytes;
    struct failure_log failures; /* Of arrivals, for the home of a guest that is skipped. */
    size_t arrivals;
    double arriving_seconds;
};

struct migration {
    /* Fixed once open. */
    struct cluster *cluster;
    struct node *node;
    struct migration_config config;
    covey_balancer balancer;

    /* For any thread. */
    struct inbox diverted;
    struct inbox ended_guests;
    struct inbox hints;              /* Jobs of migration_drop_copies. */
    _Atomic(covey_kernel *) kernels; /* The movable ones, the newest first. */
    atomic_int gpu_peer;             /* A rank with GPUs, if this one has none. */
    _Atomic(enum wait_phase) phase;
    /* The number of the latest wait's wave. The count of waves moves on before the wait ends. */
    _Atomic uint64_t wait_wave;
    atomic_bool awaits_answer;
    _Atomic double next_step;

    struct market market;
    struct partner *partners; /* By rank. */
    struct map records;       /* By stamp. */
    struct map exports;       /* By number. */
    struct list homes;
    struct cache cache;
    struct table *table; /* Room for a deal. */
    uint64_t serials;
    double next_recount;
    const covey_kernel *announced; /* The newest kernel that the neighbours have been told of. */
    bool has_news;
    bool is_silent;
};

/* migration.c */
struct stance migration_stance(const struct migration *migration);
bool migration_may_give(const struct migration *migration);
void migration_send(struct migration *migration, int peer, const struct header *message);
void migration_send_value(struct migration *migration, int peer, enum message_kind kind,
                          struct value_message message);
void migration_learn(struct migration *migration, int peer, struct estimate load);
void migration_note_export(struct migration *migration, int peer);
/* Takes the submission lock, with room for this many bytes in the node's pool. */
void migration_lock_node(struct migration *migration, size_t bytes);

static inline void *migration_resize(const struct migration *migration, void *memory, size_t bytes)
{
    return post_resize(&migration->cluster->post, memory, bytes);
}

static inline bool migration_is_waiting(const struct migration *migration)
{
    return atomic_load(&migration->phase) != PHASE_OUTSIDE;
}

/* Serials are unique in the job, and never 0. */
static inline uint64_t serial_after(const struct migration *migration, uint64_t serial,
                                    size_t count)
{
    return serial + count * (uint64_t)migration->cluster->rank_count;
}

static inline uint64_t migration_take_serials(struct migration *migration, size_t count)
{
    uint64_t first =
        serial_after(migration, (uint64_t)migration->cluster->rank, migration->serials + 1);
    migration->serials += count;
    return first;
}

/* registry.c: where the values of this rank's data are. A job has the data that is passed. */
void registry_describe(struct migration *migration, struct data *data, int guest,
                       struct task_use *use);
bool registry_is_at(const struct use *use, int peer);
/* For any thread: the rank that the job's data was last written on, or COVEY_NO_RANK. */
int registry_suitor(const struct job *job);
/* The job's guest rank has made the value with this serial, and has the only copy. */
void registry_note_result(struct migration *migration, const struct use *use, uint64_t serial,
                          int guest);
/* Wakes the job once all that it reads is on this rank. */
void registry_gather(struct migration *migration, struct job *job);
/* Brings the value back after the jobs submitted so far. */
void registry_take_back(struct migration *migration, uint64_t serial);
/* With the submission lock held: data of this rank that a reader submitted now would be granted at
 * once, with this value. Or NULL. */
struct data *registry_find(struct migration *migration, uint64_t stamp);
/* Has the guest ranks forget the values that are outdated or no longer wanted there. */
void registry_sweep(struct migration *migration);

/* export.c: the home's side of a task that moves. */
size_t export_message_size(const struct job *job);
void export_send(struct migration *migration, struct job *job, int guest);
void export_serve_fetch(struct migration *migration, int guest, const struct value_message *fetch);
void export_take_verdict(struct migration *migration, int guest,
                         const struct verdict_message *verdict);

/* guest.c: the other side. */
void guest_accept(struct migration *migration, int home, const struct task_message *message);
void guest_report(struct migration *migration, struct chain *ended);
/* A task that follows its data may come to a long queue, which its home knows nothing of. */
void guest_warn_homes(struct migration *migration, const struct stance *stance);
int guest_home(const struct job *job);
/* The bytes that its home would have to recall to run it. */
size_t guest_sole_bytes(const struct job *job);
/* For a guest that the policy has surrendered. */
void guest_return(struct job *job);

/* menu.c: what a rank can run, and how fast. */
void menu_refresh(struct migration *migration, int peer);
void menu_take(struct migration *migration, int peer, const struct header *message);
/* Fills in the candidate's time and workers there. False if the rank cannot take the job. */
bool menu_price(const struct migration *migration, int peer, const struct job *job,
                covey_candidate *candidate);
/* The speed from this rank to the peer, as the peer last reported it, and its cache's limit. */
const struct wire *menu_wire(const struct migration *migration, int peer);
size_t menu_cache_limit(const struct migration *migration, int peer);

/* probe.c: bytes that are sent only to be timed. */
void probe_send(struct migration *migration, int peer);
/* After a deal in which nothing moved, whose cheapest task needed so many bytes sent. */
void probe_if_useful(struct migration *migration, int peer, const struct stance *stance,
                     double bytes);
void probe_receive(struct migration *migration, int peer, size_t size);

/* deal.c: which tasks move. */
void deal_serve(struct migration *migration, const struct stance *stance, int peer,
                const struct note *request);
/* For a task that has just become ready. Returns whether it has gone. */
bool deal_place(struct migration *migration, struct job *job, int peer);

#endif
