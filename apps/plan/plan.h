/* Where each segment runs and by which methods, and its file. */
#ifndef APPS_PLAN_PLAN_H
#define APPS_PLAN_PLAN_H

#include "plan/setup.h"
#include "search/search.h"

/* Without pointers, so that it can be broadcast. */
struct plan {
    struct setup setup;
    double predicted; /* Microseconds for each search. */
    bool has_pulls;   /* Otherwise each segment's method for them is that of its pushes. */
    struct assignment assignments[MOST_SEGMENTS];
};

outcome plan_read(const char *name, struct plan *plan);

/* What its file holds, or NULL without memory. */
json_t *plan_tree(const struct plan *plan);

#endif
