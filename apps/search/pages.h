/* Large buffers straight from the system. They are in huge pages where it has them, and leave the
 * process when freed, which those from malloc need not. */
#ifndef APPS_SEARCH_PAGES_H
#define APPS_SEARCH_PAGES_H

#include <stddef.h>

/* NULL without memory. */
void *pages_allocate(size_t bytes);

/* Accepts NULL. */
void pages_free(void *ptr);

#endif
