/* The user's command: running it under a choice of settings, and finding how long it took. */
#ifndef TOOLS_TUNE_COMMAND_H
#define TOOLS_TUNE_COMMAND_H

#include "tune/search.h"

struct command {
    /* Set by the caller, and the rest zeroed. */
    char *const *words;
    const struct space *space;
    double budget; /* In seconds. */

    double deadline;
    size_t runs;
    json_t *report;      /* Of the first run. The caller frees it. */
    bool prints_seconds; /* Those are then timed, and not its runtimes. */
};

/* Starts the budget, and runs the command as it is. That checks it, tells what it has, and leaves
 * warm caches and the saved models from which every other run starts. `cost` is its length. */
outcome command_survey(struct command *command, double *cost);

struct runner command_runner(struct command *command);

#endif
