/* The physics of flame_before.c and flame_after.c: heat spreads along a fuse, and each cell burns.
 * Hot cells take many more substeps, and the first quarter of the fuse is hot. */
#ifndef EXAMPLES_FLAME_H
#define EXAMPLES_FLAME_H

#include <math.h>
#include <stdbool.h>

enum { CELLS = 4096, STEPS = 10 };

/* `heat[0]` is the fuse's cell `first`. */
static inline void ignite(double *heat, int first, int count)
{
    for (int i = 0; i < count; i++)
        heat[i] = (first + i < CELLS / 4 ? 0.8 : 0) + 0.001 * ((first + i) % 7);
}

/* Also reads the halo: `heat[-1]` and `heat[count]`. */
static inline void spread(double *heat, int count)
{
    double left = heat[-1];
    for (int i = 0; i < count; i++) {
        double own = heat[i];
        heat[i] = (left + 2 * own + heat[i + 1]) / 4;
        left = own;
    }
}

static inline void burn(double *heat, int count)
{
    for (int i = 0; i < count; i++) {
        int substeps = 1 + (int)(8000 * heat[i]);
        double interval = 0.1 / substeps;
        for (int substep = 0; substep < substeps; substep++)
            heat[i] += interval * heat[i] * heat[i] * (1 - heat[i]);
    }
}

/* Compares a rank's cells with the same run on one core. A cell's heat travels one cell a step, so
 * that run needs only STEPS more on each side. */
static inline bool is_right(const double *heat, int first, int count)
{
    static double cells[CELLS + 2];
    double *plain = cells + 1;
    int from = first > STEPS ? first - STEPS : 0;
    int to = first + count + STEPS < CELLS ? first + count + STEPS : CELLS;
    ignite(plain + from, from, to - from);
    for (int step = 0; step < STEPS; step++) {
        spread(plain + from, to - from);
        burn(plain + from, to - from);
    }
    for (int i = 0; i < count; i++)
        if (!(fabs(heat[i] - plain[first + i]) < 1e-12))
            return false;
    return true;
}

#endif
