/* A graph in segments, on which searches run as Covey tasks. */
#ifndef APPS_SEARCH_SEARCH_H
#define APPS_SEARCH_SEARCH_H

#include "common/app.h"
#include "search/algorithm.h"
#include "search/exchange.h"

/* Where a segment's steps run. Zero but for the rank, it leaves that to the runtime. */
struct assignment {
    int rank;
    covey_memory device;             /* COVEY_GPU(i) of that rank, with a GPU's methods. */
    enum method methods[STEP_KINDS]; /* Those of a start differ only in the kind of worker. */
};

/* On other ranks than its own, the shape has only its vertices, and the handles are stand-ins. */
struct segment {
    struct shape shape;
    struct assignment assignment;
    covey_kind kind;                /* Of worker, where its rank's GPUs have no room for it. */
    covey_handle *arcs[STEP_KINDS]; /* The rows to push, and the columns to pull. */
    covey_handle *state;
};

enum step_order { HIGH_DEGREE_FIRST, LOW_DEGREE_FIRST };

struct search {
    /* Set before search_build. */
    covey_runtime *runtime;
    const struct algorithm *algorithm;
    struct order order;
    int step_order; /* enum step_order */
    int pattern;    /* enum pattern */
    /* If set, it is given each step to submit, other ranks' too. */
    covey_status (*submit)(void *context, size_t segment, enum step_kind kind, covey_task *task);
    void *submit_context;

    struct segment *segments;
    struct exchange exchange;
    covey_kernel *kernels[STEP_KINDS][METHODS];
    double typical_weight;
    bool has_gpus; /* Some rank has, and no plan keeps all steps off them. */

    /* Of the current search. After a failure, steps do nothing and find nothing. */
    outcome result;
    size_t rounds;
    struct summary frontier;
};

/* Collective. How many segments suit the job's workers. */
size_t search_segment_count(const covey_runtime *runtime, const struct edge_list *list);

/* Deals segments over the first `ranks`, and leaves the rest to the runtime. */
void search_deal(struct assignment *assignments, size_t count, int ranks);

/* Collective. Call search_free even if it fails; it leaves the handles to the runtime's close. */
outcome search_build(struct search *search, const struct edge_list *list,
                     const struct assignment *assignments);
void search_free(struct search *search);

/* On every rank, and followed by a wait for completion, after which each segment's state is in its
 * rank's host memory. `source` is a vertex of the list. */
outcome search_run(struct search *search, uint32_t source);

/* Collective. Gives every rank the whole of the last search's result. */
outcome search_collect(const struct search *search, size_t vertices, uint32_t source, void *result);

/* For an algorithm's `run`. A step on every segment, whose findings become the frontier. Of `step`
 * it needs only the source, depth, stage and horizon. */
void search_step(struct search *search, enum step_kind kind, struct step step);

/* The bytes that a GPU with this pool has for segments, and those that a segment takes. */
double search_gpu_room(const struct search *search, size_t pool);
double search_segment_bytes(const struct search *search, const struct shape *shape);

/* For search_build. The second is collective, and puts segments on the GPUs that have room. */
covey_status search_create_kernels(struct search *search);
outcome search_settle(struct search *search);

#endif
