/* The order of a tiled product's steps, chosen so that a GPU waits little for its copies. */
#ifndef APPS_GEMM_ORDER_H
#define APPS_GEMM_ORDER_H

#include "gemm/product.h"

/* Step `place.k` of C's tile (place.m, place.n). Returns false to stop. */
typedef bool step_visitor(struct sides place, void *context);

/* The corner of C that is finished first, in tiles. It is empty unless much work follows it, and a
 * GPU's pool of `pool_bytes` holds a rank's whole share. */
struct sides order_corner(const struct product *product, size_t pool_bytes);

/* Visits every step once, each tile's in rising order. `reads_corner` says whether the corner's
 * tiles must be copied to a GPU before their first step. */
void order_visit(const struct product *product, size_t pool_bytes, bool reads_corner,
                 step_visitor *visit, void *context);

#endif
