/* Makes what the segments have found into a whole frontier on every rank. */
#ifndef APPS_SEARCH_EXCHANGE_H
#define APPS_SEARCH_EXCHANGE_H

#include "search/joins.h"
#include "search/order.h"

#include <covey/covey.h>

enum pattern {
    /* Every rank reads every segment's findings, so each leaves as soon as it is made. */
    PATTERN_INTERLEAVE,
    /* Each rank joins its own, and then groups of ranks double in log P rounds. */
    PATTERN_BUTTERFLY
};

struct frontier {
    covey_handle *of[FORMS]; /* With distances there is no bitmap. */
};

struct exchange {
    covey_runtime *runtime;
    int rank;
    int rank_count;
    const struct order *order;
    int *owners;            /* By segment. */
    struct frontier *found; /* By segment. */
    int rounds;             /* Of the butterfly, or 0. */
    struct frontier *known; /* By round and rank: what that rank has before that round. */
    struct frontier whole;
    enum form form; /* In which `whole` is current. */
    covey_handle *summary;
    covey_kind kind; /* Of worker, for this rank's joins. */
    covey_kernel *joins[FORMS];
    covey_kernel *conversions[FORMS];
    /* Room for one join's. */
    covey_use *uses;
    uint32_t *args;
};

/* On every rank. Call exchange_free even if it fails. */
outcome exchange_create(struct exchange *exchange, covey_runtime *runtime,
                        const struct order *order, const int *owners, bool has_distances,
                        enum pattern pattern);
void exchange_free(struct exchange *exchange);

/* For a task whose home is `rank`. */
covey_handle *exchange_frontier(const struct exchange *exchange, enum form form, int rank);

/* On every rank, after steps that write their findings in this form. */
covey_status exchange_run(struct exchange *exchange, enum form form);

/* Local. Waits for this rank's frontier. */
covey_status exchange_wait(const struct exchange *exchange, struct summary *summary);

/* Local. Brings the frontier into this form, unless it is in it. */
covey_status exchange_convert(struct exchange *exchange, enum form form);

#endif
