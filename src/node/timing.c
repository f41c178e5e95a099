/* The lower median of the latest samples: interference only ever makes a sample longer. */
#include "node/timing.h"

#include <float.h>

static double lower_median(const double *samples, unsigned count)
{
    double sorted[TIMING_SAMPLES] = {0};
    for (unsigned i = 0; i < count; i++) {
        unsigned place = i;
        for (; place > 0 && sorted[place - 1] > samples[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = samples[i];
    }
    return sorted[(count - 1) / 2];
}

void timing_add(struct timing *timing, double sample)
{
    /* Losing a sample is better than making a worker wait. */
    if (!spin_try(&timing->lock))
        return;
    unsigned count = atomic_load_explicit(&timing->count, memory_order_relaxed);
    count += count < TIMING_SAMPLES;
    timing->samples[timing->next] = sample > DBL_MIN ? sample : DBL_MIN;
    timing->next = (timing->next + 1) % TIMING_SAMPLES;
    atomic_store_explicit(&timing->estimate, lower_median(timing->samples, count),
                          memory_order_relaxed);
    atomic_store_explicit(&timing->count, count, memory_order_relaxed);
    spin_unlock(&timing->lock);
}
