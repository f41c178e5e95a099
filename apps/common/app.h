/* The frame of every app and benchmark: MPI, the common flags, the runtime and the exit status.
 * All calls but covey_outcome are collective. */
#ifndef APPS_COMMON_APP_H
#define APPS_COMMON_APP_H

#include "common/files.h"
#include "common/job.h"

#include <covey/covey.h>
#include <jansson.h>

struct app {
    /* Set by the program. */
    const char *name;
    const char *usage; /* What follows the name in --help. Default "[FLAGS]". */
    const char *summary;
    size_t repeat; /* Its default, until the flags are parsed. */

    /* The other common flags. */
    const char *config;
    struct text_list settings;
    bool cold;
    bool json;
    bool no_verify;
    bool help;
    const char *trace;
    char *trace_setting;
    struct files files; /* On rank 0. */

    covey_runtime *runtime; /* Between app_open and app_close. */
    json_t *fields;         /* The program's own results, for report_print. */

    /* Of the timed runs. */
    double seconds;
    covey_stats stats; /* This rank's. */
    bool wrong;        /* A check failed and left its message: report, then exit with 1. */
};

/* Starts MPI. Follow it with app_finish. */
void app_start(struct app *app, int *argc, char ***argv);

/* Parses the program's flags, which may be NULL, and the common ones. */
outcome app_parse(struct app *app, const struct flag *flags, int argc, char **argv);

/* Opens and closes app->runtime, any number of times. app_close accepts a closed one, and returns
 * `so_far` if that is a failure. */
outcome app_open(struct app *app);
outcome app_close(struct app *app, outcome so_far);

/* Closes everything, prints the failure once, and returns the exit status. */
int app_finish(struct app *app, outcome result);

/* Local. The outcome of a Covey call, with its message. */
outcome covey_outcome(covey_status status);

#endif
