/* What threads sleep on. A sleeper reads the count of rings, checks its condition, and then waits
 * for the count to change, so that a ring in between is not lost. */
#ifndef COVEY_BASE_BELL_H
#define COVEY_BASE_BELL_H

#include <stdatomic.h>

#define FOREVER (-1.0)

/* Zero is ready for use. */
struct bell {
    atomic_uint rings;
};

unsigned bell_rings(const struct bell *bell);

/* Returns once the count differs from `seen` or `seconds` have passed, or now and then sooner. */
void bell_wait(struct bell *bell, unsigned seen, double seconds);

/* Wakes every sleeper. */
void bell_ring(struct bell *bell);

#endif
