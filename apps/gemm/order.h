/* The order of a tiled product's steps, chosen so that a GPU waits little for its copies. */
#ifndef APPS_GEMM_ORDER_H
#define APPS_GEMM_ORDER_H

#include "gemm/product.h"

/* Step `place.k` of C's tile (place.m, place.n). Returns false to stop. */
typedef bool step_visitor(struct sides place, void *context);

/* Visits each of counts.m x counts.n x counts.k places once, each tile's steps in rising order.
 * `tile` is in elements. */
void order_visit(struct sides counts, struct sides tile, struct grid grid, step_visitor *visit,
                 void *context);

#endif
