/* The speed at which large values arrive from one peer. Zero has seen none. */
#ifndef COVEY_CLUSTER_WIRE_H
#define COVEY_CLUSTER_WIRE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

struct wire {
    /* Sums in which older runs fade. Large runs weigh most, and say most about bandwidth. */
    double seconds;
    double bytes;
    double total_bytes;
    double largest;
    double last_end;
};

static inline double wire_seconds_per_byte(const struct wire *wire)
{
    return wire->bytes > 0 ? wire->seconds / wire->bytes : 0;
}

/* Runs overlap, so each is charged only the time since the one before it ended. A run into new
 * pages also pays for mapping them, which on a fast link can cost ten times what the bytes do. */
static inline void wire_record(struct wire *wire, size_t bytes, double start, double end,
                               bool has_new_pages)
{
    const double fading = 0.875;
    const double mapping_seconds_per_byte = 4e-9;
    double seconds = end - fmax(start, wire->last_end);
    if (has_new_pages && wire->bytes > 0)
        seconds = fmax(seconds - (double)bytes * mapping_seconds_per_byte,
                       fmin(seconds, (double)bytes * wire_seconds_per_byte(wire)));
    wire->seconds = fading * wire->seconds + seconds;
    wire->bytes = fading * wire->bytes + (double)bytes;
    wire->total_bytes += (double)bytes;
    wire->largest = fmax(wire->largest, (double)bytes);
    wire->last_end = end;
}

#endif
