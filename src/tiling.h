/* Where an array's tiles lie: their shapes, owners and their part of the user's memory. */
#ifndef COVEY_SRC_TILING_H
#define COVEY_SRC_TILING_H

#include "runtime.h"

struct tiling {
    covey_array_spec spec; /* With the defaults filled in. */
    const covey_runtime *runtime;
    size_t down;
    size_t across;
};

covey_status tiling_create(const covey_runtime *runtime, const covey_array_spec *spec,
                           struct tiling *tiling);

/* It may be no rank at all, if the user's mapping is wrong. */
int tiling_owner(const struct tiling *tiling, size_t row, size_t column);

/* Fills in the scope, the owner, the shape and the origin. The label is set. */
covey_status tiling_describe(const struct tiling *tiling, size_t row, size_t column,
                             struct handle_config *config);

#endif
