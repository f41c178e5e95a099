/* A bit for each vertex, which threads set together and ranks then unite. */
#ifndef APPS_GRAPH_MARKS_H
#define APPS_GRAPH_MARKS_H

#include "common/job.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Relaxed order is enough: bits are only ever set, and threads are joined before they count. */
typedef _Atomic uint64_t marks;

/* Collective. All clear. Free it even if this fails. */
static inline outcome marks_create(marks **words, size_t vertices)
{
    *words = calloc(vertices / 64 + 1, sizeof **words);
    return job_agree(*words ? OUTCOME_OK : OUT_OF_MEMORY());
}

static inline bool marks_has(const marks *words, size_t vertex)
{
    return atomic_load_explicit(&words[vertex / 64], memory_order_relaxed) >> (vertex % 64) & 1;
}

static inline void marks_set(marks *words, size_t vertex)
{
    if (!marks_has(words, vertex))
        atomic_fetch_or_explicit(&words[vertex / 64], (uint64_t)1 << (vertex % 64),
                                 memory_order_relaxed);
}

/* Collective. */
static inline void marks_unite(marks *words, size_t vertices)
{
    MPI_Allreduce(MPI_IN_PLACE, (void *)words, (int)(vertices / 64 + 1), MPI_UINT64_T, MPI_BOR,
                  MPI_COMM_WORLD);
}

#endif
