/* Shortest paths from one source, by the near-far method. A result is the distances. */
#ifndef APPS_SSSP_SSSP_H
#define APPS_SSSP_SSSP_H

#include "search/algorithm.h"

extern const struct algorithm sssp;

#endif
