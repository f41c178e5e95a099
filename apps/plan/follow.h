/* --plan: reading a plan, and refusing one that is for something else. All calls are collective. */
#ifndef APPS_PLAN_FOLLOW_H
#define APPS_PLAN_FOLLOW_H

#include "plan/plan.h"

struct following {
    const char *name;
    struct plan plan;
    struct machine job;
};

/* Checks all that it can before the graph is loaded. Free the result even after a failure. */
outcome follow_open(const char *name, const covey_runtime *runtime, const char *algorithm,
                    struct following **following);

/* That its segments are dealt over this many ranks. */
outcome follow_check_layout(const struct following *following, int layout_ranks);

/* Checks the rest, once the search has its order. */
outcome follow_check_graph(struct following *following, const struct search *search,
                           const struct edge_list *list);

#endif
