/* What the two verifiers share. */
#ifndef APPS_GRAPH_AUDIT_H
#define APPS_GRAPH_AUDIT_H

#include "common/failure.h"
#include "graph/edges.h"

#include <inttypes.h>

/* How many edges ahead to fetch the results of their ends, which are scattered in memory. */
enum { FETCH_AHEAD = 48 };

#define WRONG(...) FAILURE(OUTCOME_FAILED, "wrong result: " __VA_ARGS__)

/* Collective. Each rank checks only its own edges, which proves nothing unless all have the same
 * array. `bytes` is a multiple of 4. */
outcome audit_copies(const void *array, size_t bytes, const char *what);

#endif
