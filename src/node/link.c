/* Small copies measure the latency, and large ones the bandwidth. */
#include "node/link.h"
#include "base/hash.h"

enum { LARGEST_SMALL_COPY = 32 * 1024, SMALLEST_LARGE_COPY = 512 * 1024, SAMPLING = 16 };

static const double NOMINAL_LATENCY = 1e-5;
static const double nominal_bandwidth[LINK_KINDS] = {
    [LINK_IN] = 25e9, [LINK_OUT] = 25e9, [LINK_PAGEABLE] = 8e9, [LINK_PEER] = 25e9};

double link_predict(const struct link links[LINK_KINDS], enum link_kind kind, size_t bytes)
{
    double latency = timing_estimate(&links[kind].latency);
    double per_byte = timing_estimate(&links[kind].per_byte);
    return (latency > 0 ? latency : NOMINAL_LATENCY) +
           (double)bytes * (per_byte > 0 ? per_byte : 1 / nominal_bandwidth[kind]);
}

bool link_wants_sample(const struct link *link, size_t bytes, uint64_t serial)
{
    if (bytes > LARGEST_SMALL_COPY && bytes < SMALLEST_LARGE_COPY)
        return false;
    return !timing_is_mature(bytes <= LARGEST_SMALL_COPY ? &link->latency : &link->per_byte) ||
           hash_add(0, serial) % SAMPLING == 0;
}

void link_record(struct link *link, size_t bytes, double seconds)
{
    if (bytes <= LARGEST_SMALL_COPY)
        timing_add(&link->latency, seconds);
    else if (bytes >= SMALLEST_LARGE_COPY)
        timing_add(&link->per_byte, seconds / (double)bytes);
}
