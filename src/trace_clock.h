/* Aligns the ranks' clocks with rank 0's. Both calls are collective. */
#ifndef COVEY_SRC_TRACE_CLOCK_H
#define COVEY_SRC_TRACE_CLOCK_H

#include "base/trace_json.h"

#include <mpi.h>

/* Beside those of cluster/post.c. */
enum { TAG_TRACE = 2, TAG_CLOCK };

/* At `time` on this rank's clock, rank 0's was `offset` ahead, give or take `error`. */
struct clock_reading {
    double time;
    double offset;
    double error;
};

struct clock_reading clock_compare(MPI_Comm comm);

/* Compares the clocks again, and takes them to have drifted evenly since `first`. The trace runs
 * from the earliest `opened_at` until now. */
struct timeline clock_align(MPI_Comm comm, struct clock_reading first, double opened_at);

#endif
