/* The timed searches of a program, and their check. */
#ifndef APPS_SEARCH_TRIAL_H
#define APPS_SEARCH_TRIAL_H

#include "graph/sources.h"
#include "search/search.h"

struct trial {
    struct app *app;
    struct search *search;
    const struct edge_list *list;
    struct sources sources;

    void *result; /* Of the last search, as is the tally. The caller frees it. */
    struct tally tally;
    double teps;   /* The harmonic mean over the sources. */
    double rounds; /* The mean. */
};

/* Collective. Searches from each source in each run that --cold and --repeat ask for, and checks
 * the last run's results. Sets app->seconds and app->wrong. */
outcome trial_run(struct trial *trial);

/* The sources' ids, with spaces between. */
enum { SOURCES_CAPACITY = MOST_SOURCES * 24 };
void trial_name_sources(const struct trial *trial, char text[SOURCES_CAPACITY]);

#endif
