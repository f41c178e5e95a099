/* An estimate from a series of measurements, which shrugs off spikes and follows lasting change. */
#ifndef COVEY_NODE_TIMING_H
#define COVEY_NODE_TIMING_H

#include "base/spinlock.h"

enum { TIMING_SAMPLES = 7 };

/* For any thread. Zero has no samples. */
struct timing {
    _Atomic double estimate;
    _Atomic double ceiling; /* The estimate, or the latest sample if that is longer. */
    atomic_uint count;      /* Stops rising at TIMING_SAMPLES. */
    struct spinlock lock;
    unsigned next;
    double samples[TIMING_SAMPLES];
};

void timing_add(struct timing *timing, double sample);

/* Forgets the earlier samples. */
void timing_restart(struct timing *timing, double sample);

/* 0 without samples. */
static inline double timing_estimate(const struct timing *timing)
{
    return atomic_load_explicit(&timing->estimate, memory_order_relaxed);
}

static inline double timing_ceiling(const struct timing *timing)
{
    return atomic_load_explicit(&timing->ceiling, memory_order_relaxed);
}

static inline unsigned timing_count(const struct timing *timing)
{
    return atomic_load_explicit(&timing->count, memory_order_relaxed);
}

static inline bool timing_is_mature(const struct timing *timing)
{
    return timing_count(timing) == TIMING_SAMPLES;
}

#endif
