/* Keeps the memory of what the program has destroyed for a while. A pointer that outlives its
 * object then finds the object marked, and is refused, where it would find a newer one or nothing.
 * One for the process, since that includes closed runtimes. */
#ifndef COVEY_BASE_GRAVEYARD_H
#define COVEY_BASE_GRAVEYARD_H

#include <stddef.h>

enum { GRAVES = 4096, GRAVEYARD_BYTES = 16 << 20 };

/* From any thread: frees the object once newer ones exceed those limits. Accepts NULL. */
void graveyard_bury(void *object, size_t bytes);

#endif
