/* Who takes part in the gemm case, in which layout, and with which block sizes to choose from. */
#ifndef BENCH_GEMM_CASE_LINEUP_H
#define BENCH_GEMM_CASE_LINEUP_H

#include "gemm_case/contenders.h"

enum layout {
    LAYOUT_COVEY,     /* The tiles that covey-gemm would choose. */
    LAYOUT_WHOLE,     /* Each matrix in one piece, on rank 0. */
    LAYOUT_SCALAPACK, /* Block-cyclic, in one array on each rank. */
    LAYOUT_TILES      /* Block-cyclic, tile by tile. */
};

/* A contender's `method`. */
struct gemm_method {
    gemm_function *multiply;
    enum layout layout;
};

enum { LINEUP_SIZE = 7 };

/* Collective. */
void lineup_fill(struct contender lineup[LINEUP_SIZE], const struct machine *machine, size_t n);

#endif
