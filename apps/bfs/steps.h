/* The steps of a breadth-first search. */
#ifndef APPS_BFS_STEPS_H
#define APPS_BFS_STEPS_H

#include "search/steps.h"

struct visit {
    uint32_t parent;
    uint32_t depth;
};

/* A segment's state. A visit means something only for a vertex that has been reached. */
struct tree {
    struct visit *visits;
    uint32_t *reached;
};

ANYWHERE size_t tree_bytes(uint32_t vertices)
{
    return vertices * sizeof(struct visit) + vertices / WORD_BITS * sizeof(uint32_t);
}

ANYWHERE struct tree tree_at(void *ptr, const struct shape *shape)
{
    struct tree tree = {(struct visit *)ptr, (uint32_t *)ptr + 2 * (size_t)shape->vertices};
    return tree;
}

covey_function bfs_start, bfs_push, bfs_pull;
C_LINKAGE const struct cuda_steps bfs_cuda;

#endif
