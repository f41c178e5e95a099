/* The tasks that work on one segment. Each writes only that segment's state and findings, so any
 * worker of any rank can run it, and CPUs need no atomic operations. */
#ifndef APPS_SEARCH_STEPS_H
#define APPS_SEARCH_STEPS_H

#include "search/format.h"

/* A push follows the rows of a list's vertices, and finds a list. A pull looks through the columns
 * for the vertices of a bitmap, and finds the segment's part of a bitmap. */
enum step_kind { STEP_START, STEP_PUSH, STEP_PULL, STEP_KINDS };

/* A step's uses. A start has only the first two. */
enum { USE_STATE, USE_FOUND, USE_ARCS, USE_FRONTIER, STEP_USES };

/* How a step is run. The last three say what a GPU gives to each vertex. */
enum method { METHOD_ANY, METHOD_CPU, METHOD_THREAD, METHOD_WARP, METHOD_BLOCK, METHODS };
enum { GPU_METHODS = METHODS - METHOD_THREAD };

struct cuda_steps {
    covey_function *of[STEP_KINDS][GPU_METHODS]; /* A start has only the first. */
};

static inline const char *step_name(enum step_kind kind)
{
    static const char *const names[STEP_KINDS] = {"start", "push", "pull"};
    return names[kind];
}

static inline const char *method_name(enum method method)
{
    static const char *const names[METHODS] = {"any", "cpu", "thread", "warp", "block"};
    return names[method];
}

#endif
