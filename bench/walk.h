/* Compute-bound work of any length: steps of a linear congruential generator, each of which needs
 * the one before. */
#ifndef BENCH_WALK_H
#define BENCH_WALK_H

#include <stdint.h>

#define WALK_MULTIPLIER UINT64_C(6364136223846793005)
#define WALK_INCREMENT UINT64_C(1442695040888963407)

static inline uint64_t walk(uint64_t state, uint64_t steps)
{
    for (uint64_t i = 0; i < steps; i++) {
        state = state * WALK_MULTIPLIER + WALK_INCREMENT;
        /* Keeps the compiler from merging steps. */
        __asm__ volatile("" : "+r"(state));
    }
    return state;
}

/* Where that many steps lead, found by squaring and without taking them. */
uint64_t walk_outcome(uint64_t start, uint64_t steps);

/* Collective. Steps in a second on the fastest rank, since ranks that share a core slow one another
 * down. */
double walk_speed(void);

#endif
