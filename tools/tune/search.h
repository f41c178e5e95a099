/* Finding the fastest choice, and then whether it really beats the baseline. It knows nothing of
 * processes or clocks, so that it can be tested on made-up times. */
#ifndef TOOLS_TUNE_SEARCH_H
#define TOOLS_TUNE_SEARCH_H

#include "tune/space.h"
#include "tune/statistics.h"

enum {
    ROUNDS = 10,
    BLENDS_A_ROUND = 2,
    MOST_CANDIDATES = 1 + MOST_KNOBS * MOST_VALUES + ROUNDS * BLENDS_A_ROUND,
    REASON_CAPACITY = 400,
    /* The time for so many runs pays for the smallest search, and for confirming it. */
    LEAST_RUNS = 2 * LEAST_PAIRS + 6
};

enum run_end { RUN_TIMED, RUN_FAILED, RUN_OVERDUE, RUN_INTERRUPTED };

struct run {
    enum run_end end;
    double seconds;               /* Above 0, if it was timed. */
    char reason[REASON_CAPACITY]; /* If it failed. */
};

struct runner {
    /* Stops the run after `limit` seconds. `stage` says how far the search is. */
    struct run (*run)(void *context, const struct choice *choice, double limit, const char *stage);
    double (*seconds_left)(void *context);
    void *context;
};

struct candidate {
    struct choice choice;
    double seconds[ROUNDS];
    size_t runs;
    double median;
    char failure[REASON_CAPACITY]; /* Empty unless it is out. */
};

enum verdict {
    VERDICT_NO_GAIN,
    VERDICT_GAIN,
    VERDICT_UNDECIDED /* The time ran out, the user interrupted, or the baseline failed. */
};

struct search {
    /* Set by the caller, and the rest zeroed. */
    const struct space *space;
    struct runner runner;
    uint64_t seed;
    double cost; /* Of one run of the baseline, from start to exit, in seconds. */

    struct candidate candidates[MOST_CANDIDATES]; /* The first is the baseline. */
    size_t candidate_count;
    struct candidate *leader; /* NULL if none seemed faster than the baseline. */
    size_t pairs;             /* Of fresh runs, on which alone the verdict rests. */
    struct speedup speedup;
    enum verdict verdict;
    bool is_interrupted;
    uint64_t draws;
};

void search_run(struct search *search);

#endif
