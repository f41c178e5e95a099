/* A program's results, as one JSON object or as a table. */
#ifndef APPS_COMMON_REPORT_H
#define APPS_COMMON_REPORT_H

#include "common/app.h"

/* Local. Each adds a field, in order. A number that is not finite becomes null. */
void report_text(struct app *app, const char *name, const char *value);
void report_size(struct app *app, const char *name, size_t value);
void report_number(struct app *app, const char *name, double value);

/* Local. Adds the growth of the runtime's counters to app->stats. */
void report_count(struct app *app, const covey_stats *before, const covey_stats *after);

/* Local. The most memory that this process has had resident. */
size_t report_peak_rss_mib(void);

/* Collective. Adds the fields that every program has, and prints them all from rank 0. */
outcome report_print(struct app *app);

#endif
