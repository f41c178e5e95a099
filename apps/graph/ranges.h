/* Loops over many edges or vertices, shared among threads a range at a time. */
#ifndef APPS_GRAPH_RANGES_H
#define APPS_GRAPH_RANGES_H

#include <stddef.h>
#include <stdint.h>

#define NOT_FOUND SIZE_MAX

/* Ranges begin at multiples of this, so no two of them share a word of a bitmap. */
enum { RANGE_LENGTH = 1 << 14 };

/* Calls `body` for ranges that cover the indices below `count`. It returns an index that it was
 * looking for, or NOT_FOUND; the result is the least of those. */
size_t ranges_visit(size_t count, size_t (*body)(size_t begin, size_t end, const void *context),
                    const void *context);

#endif
