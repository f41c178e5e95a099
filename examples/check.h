/* How the examples treat an error. A program that can recover would look at the status instead. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <covey/covey.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(covey_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", covey_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1); /* MPI only promises to try. */
    }
}

#endif
