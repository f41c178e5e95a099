/* Memory for the user's own buffers. All calls are local, from any thread. */
#ifndef COVEY_MEMORY_H
#define COVEY_MEMORY_H

#include <covey/status.h>

/* Allocates uninitialised bytes, aligned to 256 at least. Host memory is pinned if the rank has a
 * GPU. GPU memory lies outside the pool that cuda.memory limits. */
COVEY_API covey_status covey_allocate(covey_runtime *runtime, covey_memory memory, size_t bytes,
                                      void **ptr);

/* Frees what covey_allocate gave. Accepts a NULL `ptr`. */
COVEY_API covey_status covey_free(covey_runtime *runtime, void *ptr);

#endif
