/* Telling a gain from noise. */
#ifndef TOOLS_TUNE_STATISTICS_H
#define TOOLS_TUNE_STATISTICS_H

#include "common/median.h"

/* Of claiming a gain where there is none. */
#define RISK 0.01

/* With fewer pairs, winning them all by chance is likelier than RISK. */
enum { LEAST_PAIRS = 7, MOST_PAIRS = 100 };

/* The baseline's time divided by the candidate's. */
struct speedup {
    double estimate;
    double least; /* The true one is above this, but for RISK. 0 with too few pairs. */
};

/* From 1 to MOST_PAIRS ratios. Each is of two runs whose order a coin decided. */
struct speedup speedup_of(const double *ratios, size_t count);

#endif
