/* The shortcut that checks a walk, and the speed that sizes one. */
#include "walk.h"
#include "common/measure.h"

uint64_t walk_outcome(uint64_t start, uint64_t steps)
{
    uint64_t multiplier = WALK_MULTIPLIER;
    uint64_t increment = WALK_INCREMENT;
    for (; steps; steps /= 2) {
        if (steps % 2)
            start = start * multiplier + increment;
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
    return start;
}

double walk_speed(void)
{
    enum { SAMPLES = 15, STEPS = 200000 };
    double seconds[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        double start = MPI_Wtime();
        walk(i, STEPS);
        seconds[i] = MPI_Wtime() - start;
    }
    double speed = STEPS / median(seconds, SAMPLES);
    MPI_Allreduce(MPI_IN_PLACE, &speed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return speed;
}
