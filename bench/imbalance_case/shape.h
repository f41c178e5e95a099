/* Which tasks the imbalance case has, and on which ranks. All of it is the same on every rank. */
#ifndef BENCH_IMBALANCE_CASE_SHAPE_H
#define BENCH_IMBALANCE_CASE_SHAPE_H

#include <stddef.h>
#include <stdint.h>

#define SHAPE_NAMES "one-rank|random|drift|even"
enum shape_kind { SHAPE_ONE_RANK, SHAPE_RANDOM, SHAPE_DRIFT, SHAPE_EVEN };

struct shape {
    enum shape_kind kind;
    size_t ranks;
    size_t cores;
    size_t tasks; /* In each iteration. */
    size_t iterations;
    double steps;   /* Of an average task. */
    double longest; /* In average tasks. */
};

/* Sets `longest`. */
void shape_limit_lengths(struct shape *shape);

size_t shape_blocks(const struct shape *shape);
int shape_owner(const struct shape *shape, size_t block);

/* An iteration has one task on each of `tasks` blocks, from this one on. */
size_t shape_first_block(const struct shape *shape, size_t iteration);

/* Of each task on the block. */
uint64_t shape_steps(const struct shape *shape, size_t block);

#endif
