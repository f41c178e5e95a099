/* How large the tiles of a product are. */
#ifndef APPS_GEMM_TILE_H
#define APPS_GEMM_TILE_H

#include "gemm/product.h"

/* Collective. The smallest pool of any of the job's GPUs, or SIZE_MAX if it has none. */
size_t tile_pool_bytes(const covey_runtime *runtime);

/* Collective. The same on every rank, whatever workers each has. `grid` is of all the ranks, even
 * if the work `is_on_rank0` at first. */
struct sides tile_choose(const covey_runtime *runtime, struct sides sides, struct grid grid,
                         bool is_on_rank0);

#endif
