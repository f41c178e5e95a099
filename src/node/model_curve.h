/* Regression over size: a kernel's time for an amount of work, from its times for other amounts. */
#ifndef COVEY_NODE_MODEL_CURVE_H
#define COVEY_NODE_MODEL_CURVE_H

#include <stdbool.h>

struct curve_point {
    double work;
    double seconds;
};

struct curve {
    const struct curve_point *points; /* At least one, by strictly rising work. */
    int count;
    bool work_is_flops;     /* So time can be taken to grow in proportion. */
    double overhead;        /* Seconds that even a task without work takes. */
    double shortest_fitted; /* In seconds. In shorter tasks, fixed costs hide how time grows. */
};

/* Negative if the points do not bear on so much work. */
double curve_predict(const struct curve *curve, double work);

#endif
