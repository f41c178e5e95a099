/* The ways in which the imbalance case gets through its tasks. Both are collective. */
#ifndef BENCH_IMBALANCE_CASE_CONTENDERS_H
#define BENCH_IMBALANCE_CASE_CONTENDERS_H

#include "contest.h"
#include "imbalance_case/shape.h"
#include "machine.h"

struct imbalance {
    struct app *app;
    struct shape shape;
    struct machine machine;
    bool is_on_gpus;
};

/* Each rank submits the tasks on its own blocks, which are private handles in its memory. */
outcome imbalance_covey(struct imbalance *bench, bool balances, bool counts, double *seconds);

/* Every core takes an equal part of each iteration's steps, with no runtime. */
outcome imbalance_ideal(const struct imbalance *bench, double *seconds);

#endif
