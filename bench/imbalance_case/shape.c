/* The four shapes of imbalance. */
#include "imbalance_case/shape.h"
#include "common/random.h"

#include <math.h>

enum { SEED_OWNER = 1, SEED_LENGTH };

static const double PARETO_INDEX = 1.5;
static const double LONGEST_SHARE = 0.05; /* Of a core's share of the work. */

/* In (0, 1]. */
static double uniform(uint64_t seed, size_t block)
{
    return (1 - random_signed(seed, block)) / 2;
}

/* The hot spot of `drift` slides from the first half of the blocks to the second. */
size_t shape_blocks(const struct shape *shape)
{
    return shape->kind == SHAPE_DRIFT ? 2 * shape->tasks : shape->tasks;
}

size_t shape_first_block(const struct shape *shape, size_t iteration)
{
    return iteration == 0 ? 0 : shape->tasks * iteration / (shape->iterations - 1);
}

int shape_owner(const struct shape *shape, size_t block)
{
    if (shape->kind == SHAPE_ONE_RANK)
        return 0;
    /* Squaring favours the low ranks: of two, the first gets 71% of the tasks. */
    if (shape->kind == SHAPE_RANDOM)
        return (int)(pow(1 - uniform(SEED_OWNER, block), 2) * (double)shape->ranks);
    return (int)(block * shape->ranks / shape_blocks(shape));
}

static double length_of(const struct shape *shape, size_t block)
{
    double length = (1 - 1 / PARETO_INDEX) * pow(uniform(SEED_LENGTH, block), -1 / PARETO_INDEX);
    return fmin(length, shape->longest);
}

/* Cutting tasks short lowers the total, and with it the limit, which soon settles. */
void shape_limit_lengths(struct shape *shape)
{
    enum { ROUNDS = 30 };
    shape->longest = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double total = 0;
        for (size_t block = 0; block < shape->tasks; block++)
            total += length_of(shape, block);
        shape->longest = fmax(LONGEST_SHARE * total / (double)shape->cores, 1);
    }
}

uint64_t shape_steps(const struct shape *shape, size_t block)
{
    return (uint64_t)(shape->steps * (shape->kind == SHAPE_RANDOM ? length_of(shape, block) : 1));
}
