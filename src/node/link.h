/* Predicts a copy's time on one link, from the copies that have crossed it. */
#ifndef COVEY_NODE_LINK_H
#define COVEY_NODE_LINK_H

#include "node/timing.h"

#include <stddef.h>
#include <stdint.h>

/* The ways into and out of one GPU. */
enum link_kind { LINK_IN, LINK_OUT, LINK_PAGEABLE, LINK_PEER, LINK_KINDS };

/* Zero knows only nominal speeds. */
struct link {
    struct timing latency;
    struct timing per_byte;
};

double link_predict(const struct link links[LINK_KINDS], enum link_kind kind, size_t bytes);

/* Whether to time this copy, the GPU's `serial`th operation. */
bool link_wants_sample(const struct link *link, size_t bytes, uint64_t serial);

void link_record(struct link *link, size_t bytes, double seconds);

#endif
