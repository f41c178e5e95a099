/* A random program. Every rank draws the same one from the seed, does its own part through Covey,
 * and runs the whole of it in sequence on a model, which is what each value must equal. */
#ifndef TESTS_RANDOM_GRAPH_GRAPH_H
#define TESTS_RANDOM_GRAPH_GRAPH_H

#include "random_graph/arithmetic.h"

#include <covey/balancer.h>
#include <covey/covey.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    MOST_RANKS = 16,
    BUSY_VALUES = 40,
    WIDE_TASK = 1000,
    VALUES = BUSY_VALUES + WIDE_TASK,
    MOST_PIECES = 6,
    EVENTS = 8,
    CONTEXTS = 3,
    QUEUES = 4
};

/* A handle, and what it should hold. */
struct value {
    covey_handle *handle; /* NULL where it is another rank's private one. */
    bool is_shared;
    int owner;
    unsigned homes; /* The ranks that ever run a task on it. */
    bool is_reducible;
    covey_data model;
    bool has_failed; /* It has no value, whatever the model says. */
    bool is_in_user_memory;
    covey_memory memory;
    covey_data buffer; /* On its owner. */
    bool is_from_covey;
};

struct event {
    covey_event *event; /* NULL where it is another rank's private one. */
    bool is_shared;
    int home;
};

/* All NULL in a seed without them. */
struct sharing {
    covey_context *contexts[CONTEXTS];
    covey_queue *queues[QUEUES];
    pthread_t thread;
    atomic_bool is_over;
    uint64_t suspensions;
};

struct graph {
    covey_runtime *runtime;
    covey_kernel *kernel;
    covey_kernel *combiners[2]; /* The second needs `identity`. */
    covey_kernel *identity;
    void (*copy)(void *to, const void *from, size_t bytes);
    uint64_t seed;
    uint64_t random;
    uint64_t keys;
    int rank;
    int rank_count;
    int gpus[MOST_RANKS];
    size_t value_count;
    struct value values[VALUES];
    struct value retired[BUSY_VALUES]; /* Destroyed or moved since the last default wait. */
    size_t retired_count;
    struct value *whole; /* If set, tasks use one of its pieces in its place. */
    struct value pieces[MOST_PIECES];
    size_t piece_count;
    struct event events[EVENTS];
    enum { FAILURES_NONE, FAILURES_SPREADING, FAILURES_OVER } failures;
    bool owes_failure; /* To the next wait. */
    uint64_t tasks_skipped;
    size_t callbacks_due;
    atomic_size_t callbacks_made;
    uint64_t tasks_left_out;
    struct sharing sharing;
};

/* Each ends the job with a message that gives the seed. */
void graph_expect(const struct graph *graph, bool holds, const char *what);
void graph_check(const struct graph *graph, covey_status status);

/* From 0 to `count` - 1. All ranks must make the same draws. */
size_t draw(struct graph *graph, size_t count);

/* balancer.c */
extern const covey_balancer random_balancer;

/* value.c */
void value_create(struct graph *graph, struct value *value, bool is_tiny);
void value_free(struct graph *graph, struct value *value);
/* Gives it another shape and place, as covey_handle_resize or covey_handle_rebind does. */
void value_reshape(struct graph *graph, struct value *value, bool keeps_value);
/* Zeros of that shape, or a copy. Either is one allocation, at `ptr`. */
covey_data model_create(covey_data shape, bool is_counted);
covey_data value_copy_model(const struct value *value);
void value_scramble(struct graph *graph, covey_data model);
/* `data` may be on a GPU. */
void value_compare(const struct graph *graph, covey_data expected, covey_data data);
void value_store(const struct graph *graph, covey_data model, covey_data data);

/* tasks.c */
void step_task(struct graph *graph);
void step_wide_task(struct graph *graph);
void step_wait_for_event(struct graph *graph);
/* A task whose kernel fails, and one that only writes the value. */
void step_doomed_task(struct graph *graph);
void step_overwrite(struct graph *graph, struct value *value);

/* pieces.c: splits a value, runs tasks on the pieces, and joins or discards them. */
void step_split(struct graph *graph);

/* sharing.c */
void sharing_open(struct graph *graph);
void sharing_assign(struct graph *graph, covey_task *task);
void step_wait_for_queue(struct graph *graph);
void sharing_calm_down(struct graph *graph);

static inline bool is_home_of(const struct value *value, int rank)
{
    return value->homes >> rank & 1;
}

/* delays.c: until it is called again, this rank's messages leave late, by up to so many seconds. */
void delays_set(uint64_t seed, double longest);
uint64_t delays_count(void);

/* steps.c: creates the values, takes random steps, and checks every value. */
void graph_run(struct graph *graph, int steps);

#endif
