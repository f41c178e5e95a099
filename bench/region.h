/* The host memory in which a case's contenders take turns. It is pinned once and refilled in each
 * one's layout, so that they have the same pages and the job holds the data only once. */
#ifndef BENCH_REGION_H
#define BENCH_REGION_H

#include "machine.h"

enum { HUGE_PAGE = 2 << 20 };

struct region {
    char *memory;
    bool is_pinned;
};

/* Collective. Pins it if the rank has a GPU. Call region_free even if this fails. */
outcome region_allocate(struct region *region, const struct machine *machine, size_t bytes);

/* Accepts a zeroed struct. */
void region_free(struct region *region);

#endif
