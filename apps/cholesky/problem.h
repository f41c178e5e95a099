/* A symmetric matrix A and its factor L: how they are cut and spread, and where A comes from. */
#ifndef APPS_CHOLESKY_PROBLEM_H
#define APPS_CHOLESKY_PROBLEM_H

#include "matrix/matrix.h"
#include "matrix/reader.h"

struct problem {
    /* Starts as A's lower triangle under zeros, and ends as L. */
    struct matrix factor;
    /* A as a file gave it, in the same layout. A generated A needs no storage, and has none. */
    struct matrix original;
};

/* Describes this rank's share, without storage. The tiles are dealt over the first `ranks`. */
struct problem problem_describe(size_t n, size_t tile, size_t ranks);

double problem_flops(size_t n);

/* Collective, once `factor` has storage. Reads A, and refuses one that is not symmetric. Call
 * problem_free even if it fails. */
outcome problem_load(struct problem *problem, struct reader *reader);

void problem_free(struct problem *problem);

/* Gives `factor` the value from which a run starts. */
void problem_reset(const struct problem *problem);

#endif
