/* How large the tiles of a factorisation are. */
#ifndef APPS_CHOLESKY_TILE_H
#define APPS_CHOLESKY_TILE_H

#include <covey/covey.h>

/* Collective. The same on every rank, whatever workers each has. */
size_t factor_tile_choose(const covey_runtime *runtime, size_t n);

#endif
