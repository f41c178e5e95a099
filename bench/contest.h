/* Covey against its baselines: choosing them, tuning them, timing them by turns, and the report. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "common/app.h"

enum { MOST_BLOCKS = 4 };

/* CMake adds a peer's file where it finds the peer. Elsewhere what is marked so is NULL. */
#define OPTIONAL __attribute__((weak))
#define NOT_INSTALLED "not installed when Covey was built"

struct contender {
    const char *name;
    const void *method;  /* The case's. */
    const char *missing; /* Why it cannot run, or NULL. */
    /* Block sizes to choose from, likeliest first, and then zeros. */
    size_t blocks[MOST_BLOCKS];
    bool on_request; /* It runs only if --baselines names it. */

    /* The contest's. */
    bool is_wanted;
    size_t block;    /* The fastest of `blocks`. */
    double *seconds; /* For each round. */
};

struct trial {
    const struct contender *contender;
    size_t block;
    bool counts; /* It is one of the timed rounds. */
};

struct contest {
    struct app *app;
    struct contender *contenders; /* Covey is the first. */
    size_t count;
    /* Collective. Sets up, times and checks one run, and leaves nothing running. `seconds` is the
     * same on every rank. */
    outcome (*run)(void *context, const struct trial *trial, double *seconds);
    void *context;
    /* A figure in `unit` is `amount` / seconds if `is_rate`, and else seconds / `amount`. */
    const char *unit;
    double amount;
    bool is_rate;
};

/* The row for --baselines in a case's flags. */
#define BASELINES_FLAG(destination)                                                                \
    {                                                                                              \
        "baselines", "LIST", "whom to run beside Covey: names between commas, or nobody",          \
            .text = (destination)                                                                  \
    }

/* Local, and the same on every rank. `list` is the value of --baselines, or NULL. */
outcome contest_select(const struct contest *contest, const char *list);

static inline bool contender_runs(const struct contender *contender)
{
    return contender->is_wanted && !contender->missing;
}

/* Collective, around a trial that rank 0 runs alone while the others sleep and leave it their
 * cores. The first says whether this is that rank, and the second shares its outcome and time. */
bool solo_begin(void);
outcome solo_end(outcome result, double *seconds);

/* Collective. Runs all rounds, and adds the figures to the app's report or prints them. */
outcome contest_run(const struct contest *contest);

#endif
