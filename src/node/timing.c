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

static void add(struct timing *timing, double sample, bool is_first)
{
    /* Losing a sample is better than making a worker wait. */
    if (!spin_try(&timing->lock))
        return;
    if (is_first)
        timing->next = 0;
    unsigned count = is_first ? 0 : timing_count(timing);
    count += count < TIMING_SAMPLES;
    timing->samples[timing->next] = sample > DBL_MIN ? sample : DBL_MIN;
    timing->next = (timing->next + 1) % TIMING_SAMPLES;
    double estimate = lower_median(timing->samples, count);
    atomic_store_explicit(&timing->estimate, estimate, memory_order_relaxed);
    atomic_store_explicit(&timing->ceiling, sample > estimate ? sample : estimate,
                          memory_order_relaxed);
    atomic_store_explicit(&timing->count, count, memory_order_relaxed);
    spin_unlock(&timing->lock);
}

void timing_add(struct timing *timing, double sample)
{
    add(timing, sample, false);
}

void timing_restart(struct timing *timing, double sample)
{
    add(timing, sample, true);
}
