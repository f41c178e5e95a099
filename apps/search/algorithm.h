/* What a kind of search gives the parts that all kinds share. */
#ifndef APPS_SEARCH_ALGORITHM_H
#define APPS_SEARCH_ALGORITHM_H

#include "graph/tally.h"
#include "search/order.h"
#include "search/steps.h"

struct search;

struct algorithm {
    const char *name; /* Of its program, without "covey-". */
    const char *summary;
    bool has_distances; /* It uses weights, and its lists hold entries. */

    /* A segment's part of the result, with whatever else it keeps between steps. */
    size_t (*state_bytes)(uint32_t vertices);
    bool has_counted_state;          /* Its steps say how many words of it are in use. */
    covey_function *cpu[STEP_KINDS]; /* It need not pull. */
    const struct cuda_steps *cuda;

    /* On every rank: steps from the source until the states hold the result. */
    void (*run)(struct search *search, uint32_t source);

    /* A result is RESULT_BYTES for each vertex of the list. `clear` makes one in which only the
     * source is reached, and `unpack` adds a segment to it. */
    void (*clear)(void *result, size_t vertices, uint32_t source);
    void (*unpack)(void *result, size_t vertices, const struct order *order,
                   const struct shape *shape, void *state);

    /* Collective. `merge` gives every rank what any has unpacked. */
    void (*merge)(void *result, size_t vertices);
    outcome (*verify)(const struct edge_list *list, uint32_t source, const void *result);
    outcome (*tally)(const struct edge_list *list, const void *result, struct tally *tally);
    outcome (*save)(const char *name, const struct edge_list *list, const void *result);
};

enum { RESULT_BYTES = 8 };

/* A whole program. */
int search_main(const struct algorithm *algorithm, int argc, char **argv);

#endif
