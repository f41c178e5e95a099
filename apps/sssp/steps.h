/* The steps of a search for shortest paths.
 *
 * A push relaxes the arcs from the frontier. Vertices that come nearer are found, if they are
 * within the step's horizon, and otherwise wait. The first entry found is the segment's WAITING
 * one. Its distance is at most that of each vertex that began to wait. A push of STAGE_ADVANCE has
 * a new horizon, so it looks at all that wait, and reports on all that are left. */
#ifndef APPS_SSSP_STEPS_H
#define APPS_SSSP_STEPS_H

#include "search/steps.h"

enum { STAGE_RELAX, STAGE_ADVANCE };

/* An entry's note if its arcs into its own segment have been relaxed already. */
enum { RELAXED_AT_HOME = 1 };

/* A bit for each vertex, a bit in `tops` for each of those words that may be non-zero, and the same
 * in `peaks` for `tops`. A long thin graph has few members at a time, and looks for them often. */
struct set {
    uint32_t *words;
    uint32_t *tops;
    uint32_t *peaks;
};

/* A segment's state. The last two are empty between steps. */
struct paths {
    double *distances;
    struct set waiting;
    struct set near;
    struct set found;
};

ANYWHERE uint32_t set_top_count(uint32_t vertices)
{
    return (vertices / WORD_BITS + WORD_BITS - 1) / WORD_BITS;
}

ANYWHERE uint32_t set_peak_count(uint32_t vertices)
{
    return (set_top_count(vertices) + WORD_BITS - 1) / WORD_BITS;
}

ANYWHERE size_t set_words(uint32_t vertices)
{
    return vertices / WORD_BITS + set_top_count(vertices) + set_peak_count(vertices);
}

ANYWHERE struct set set_at(uint32_t *words, uint32_t vertices)
{
    uint32_t *tops = words + vertices / WORD_BITS;
    struct set set = {words, tops, tops + set_top_count(vertices)};
    return set;
}

/* Of the three sets, which lie together. */
ANYWHERE size_t paths_set_bytes(uint32_t vertices)
{
    return 3 * set_words(vertices) * sizeof(uint32_t);
}

ANYWHERE size_t paths_bytes(uint32_t vertices)
{
    return vertices * sizeof(double) + paths_set_bytes(vertices);
}

ANYWHERE struct paths paths_at(void *ptr, const struct shape *shape)
{
    uint32_t *first = (uint32_t *)ptr + 2 * (size_t)shape->vertices;
    size_t each = set_words(shape->vertices);
    struct paths paths = {(double *)ptr, set_at(first, shape->vertices),
                          set_at(first + each, shape->vertices),
                          set_at(first + 2 * each, shape->vertices)};
    return paths;
}

covey_function sssp_start, sssp_push;
C_LINKAGE const struct cuda_steps sssp_cuda;

#endif
