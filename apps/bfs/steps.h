/* The steps of a breadth-first search. */
#ifndef APPS_BFS_STEPS_H
#define APPS_BFS_STEPS_H

#include "search/steps.h"

/* A segment's state, in which a vertex that has not been reached may have any parent and depth.
 * Bringing it from a GPU takes as long as a search there. So a depth is one byte, and the last
 * array is in use, and copied, only once a search has gone DEEP. */
struct tree {
    uint32_t *parents;
    uint32_t *reached;
    uint8_t *depths;
    uint32_t *deep_depths;
};

enum { DEEP = UINT8_MAX };

ANYWHERE size_t tree_words(uint32_t vertices, uint32_t depth)
{
    return (size_t)vertices * (depth < DEEP ? 1 : 2) + vertices / WORD_BITS + vertices / 4;
}

ANYWHERE size_t tree_bytes(uint32_t vertices)
{
    return tree_words(vertices, DEEP) * sizeof(uint32_t);
}

ANYWHERE struct tree tree_at(void *ptr, const struct shape *shape)
{
    uint32_t *reached = (uint32_t *)ptr + shape->vertices;
    struct tree tree = {(uint32_t *)ptr, reached,
                        (uint8_t *)(reached + shape->vertices / WORD_BITS),
                        (uint32_t *)ptr + tree_words(shape->vertices, 0)};
    return tree;
}

ANYWHERE void tree_visit(struct tree tree, uint32_t vertex, uint32_t parent, uint32_t depth)
{
    tree.parents[vertex] = parent;
    tree.depths[vertex] = (uint8_t)(depth < DEEP ? depth : (uint32_t)DEEP);
    if (depth >= DEEP)
        tree.deep_depths[vertex] = depth;
}

ANYWHERE uint32_t tree_depth(struct tree tree, uint32_t vertex)
{
    return tree.depths[vertex] < DEEP ? tree.depths[vertex] : tree.deep_depths[vertex];
}

covey_function bfs_start, bfs_push, bfs_pull;
C_LINKAGE const struct cuda_steps bfs_cuda;

#endif
