/* A rank's contexts. Each has an instance of its policy, which serves its own workers and then its
 * children's. A worker with nothing to do in a child takes a task from the parent's policy, and
 * pushes it to the child's. All calls are for any thread. */
#ifndef COVEY_NODE_SHARING_CONTEXT_H
#define COVEY_NODE_SHARING_CONTEXT_H

#include "base/list.h"
#include "base/spinlock.h"
#include "node/device.h"
#include "node/scheduler.h"

#include <covey/context.h>
#include <pthread.h>

struct covey_context {
    struct node *node;
    covey_context *parent;
    const covey_policy *policy;
    atomic_size_t references; /* Its tasks', and one until it is destroyed. */
    atomic_bool is_destroyed;
    atomic_int queue_count;
    _Atomic uint64_t tasks;

    /* Written under both of the contexts' locks, so read under either. */
    struct roster own;
    covey_scheduler *scheduler; /* NULL while it has no workers. */
    int offset;                 /* Of its workers among its parent's. */
    uint64_t generation;        /* Rises whenever its tree's policies are opened anew. */
    _Atomic uint32_t memories;  /* Of its workers. Any thread may read it as a hint. */

    struct spinlock lock;
    struct list queued; /* Its tasks that are in a policy, its own or a descendant's. */
    char name[];
};

struct contexts {
    atomic_size_t queued; /* In all their policies. */

    /* Under the submission lock. */
    covey_context *usual;     /* The default, or NULL. */
    int sizes[MAX_SM_GROUPS]; /* Every count of SMs that a partition has had. */
    int size_count;

    pthread_mutex_t changing;               /* One change at a time. */
    pthread_rwlock_t lock;                  /* Read around each call of a policy. */
    covey_context *all[COVEY_MAX_CONTEXTS]; /* Parents come before their children. */
    int count;
    struct device_split splits[MAX_DEVICES];
};

static inline bool context_is_of(const covey_context *context, const struct node *node)
{
    return context->node == node && !atomic_load(&context->is_destroyed);
}

/* context.c */
void contexts_open(struct node *node);
/* Once the workers have stopped. */
void contexts_close(struct node *node);
covey_status context_create(struct node *node, const covey_context_spec *spec,
                            const covey_policy *policy, covey_context **result);
covey_status context_resize(covey_context *context, const covey_context_spec *spec);
covey_status context_destroy(covey_context *context);
covey_context *context_find(struct node *node, const char *name);
covey_context_info context_read(const covey_context *context);
void context_retain(covey_context *context);
void context_release(covey_context *context); /* Accepts NULL. */

/* roster.c: a context's own workers, from a spec. `owner` is the context, if it exists. */
covey_status roster_create(struct node *node, const covey_context *owner,
                           const covey_context_spec *spec, struct roster *roster);
/* For one that never came into use. */
void roster_free(const struct node *node, struct roster *roster);
/* Hands its new bays to their GPUs, and retires and frees the one that it replaces. */
void roster_commit(struct node *node, const struct roster *roster, struct roster *old);

/* context_tree.c, with both locks held: opens the policies of a context's tree anew, and adds the
 * tasks that they had to `evicted`. A failure changes nothing. */
covey_status context_reopen_tree(covey_context *member, struct fifo *evicted);
void context_close_policy(covey_scheduler *scheduler); /* Accepts NULL. */

/* context_flow.c */
/* False if its context cannot run the task. */
bool context_push(struct job *job);
/* From the first context at or after `*turn` that has a task for this worker, or NULL. */
struct job *contexts_pop(struct worker *worker, struct bay *bay, int *turn);
struct job *contexts_surrender(struct node *node);
/* Tells the policies that have popped the task that it is done. */
void context_note_end(struct job *job);

#endif
