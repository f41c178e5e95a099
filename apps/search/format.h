/* What the handles of a search hold, for CPU and CUDA code alike. Vertices go by their places in
 * the order of degrees, and every count of them is a multiple of WORD_BITS. */
#ifndef APPS_SEARCH_FORMAT_H
#define APPS_SEARCH_FORMAT_H

#include <covey/kernel.h>
#include <string.h>

#ifdef __CUDACC__
#define ANYWHERE static inline __host__ __device__
#define C_LINKAGE extern "C"
#else
#define ANYWHERE static inline
#define C_LINKAGE extern
#endif

enum { WORD_BITS = 32 };

/* A segment is a range of vertices with all the arcs that enter them. */
struct shape {
    uint32_t first;
    uint32_t vertices;
    uint32_t all_vertices; /* Of the graph. */
    uint32_t rows;         /* Vertices of the graph that have an arc into it. */
    uint32_t arcs;
    uint32_t arc_words; /* 1 without weights, 2 with floats, 3 with doubles. */
};

/* Which of WORD_BITS vertices have a row, and how many before them do. */
struct row_index {
    uint32_t present;
    uint32_t before;
};

/* A segment's arcs by their sources. Each is its target, counted from `first`, and its weight. */
struct rows {
    struct row_index *index;
    uint32_t *starts;
    uint32_t *arcs;
};

/* The same arcs by their targets, each target's sources by falling degree. */
struct columns {
    uint32_t *best; /* A copy of each first source, which mostly suffices; or the vertex itself. */
    uint32_t *starts;
    uint32_t *sources;
};

struct span {
    uint32_t begin;
    uint32_t end;
};

/* An element of a list of distances. A list of a search without them has bare vertices. */
struct entry {
    uint32_t vertex;
    uint32_t note;
    double distance;
};

/* In place of a vertex: `note` vertices are waiting, of which the nearest is at `distance`. */
#define WAITING UINT32_MAX

/* Of a frontier. It is exact or in whole numbers, so that all ranks decide alike from it. */
struct summary {
    uint64_t vertices;
    uint64_t arcs; /* That leave them, roughly. */
    uint64_t waiting;
    double nearest;
};

/* Degrees fall with the place, so a small table gives every vertex's, roughly. */
enum { DEGREE_CLASSES = 128 };
struct degrees {
    uint32_t of_class[DEGREE_CLASSES];
};

/* The arguments of a task on one segment. */
struct step {
    struct shape shape;
    uint32_t source;
    uint32_t depth;
    uint32_t stage;    /* The kernel's own: steps of different stages are timed apart. */
    uint32_t vertices; /* Of the frontier. */
    uint32_t arcs;     /* From it into this segment, roughly. */
    uint32_t hubs;     /* The places of the vertices whose rows are far the longest. */
    double horizon;
};

ANYWHERE size_t entry_bytes(bool has_distances)
{
    return has_distances ? sizeof(struct entry) : sizeof(uint32_t);
}

ANYWHERE uint32_t bit_of(uint32_t index)
{
    return 1U << (index % WORD_BITS);
}

ANYWHERE bool bitmap_has(const uint32_t *words, uint32_t index)
{
    return (words[index / WORD_BITS] >> (index % WORD_BITS)) & 1;
}

ANYWHERE uint32_t bit_count(uint32_t word)
{
#ifdef __CUDA_ARCH__
    return __popc(word);
#else
    return (uint32_t)__builtin_popcount(word);
#endif
}

/* Four for each doubling of the place: a float's exponent, and its first two bits. */
ANYWHERE uint32_t degree_class(uint32_t vertex)
{
    float place = (float)(vertex + 1);
    uint32_t bits = 0;
    memcpy(&bits, &place, sizeof bits);
    return (bits >> 21) - 127 * 4;
}

ANYWHERE size_t rows_words(const struct shape *shape)
{
    return 2 * (size_t)(shape->all_vertices / WORD_BITS) + (size_t)shape->arcs * shape->arc_words +
           shape->rows + 1;
}

ANYWHERE struct rows rows_at(void *ptr, const struct shape *shape)
{
    uint32_t *arcs = (uint32_t *)ptr + 2 * (size_t)(shape->all_vertices / WORD_BITS);
    struct rows rows = {(struct row_index *)ptr, arcs + (size_t)shape->arcs * shape->arc_words,
                        arcs};
    return rows;
}

ANYWHERE bool rows_have(const struct rows *rows, uint32_t vertex)
{
    return rows->index[vertex / WORD_BITS].present & bit_of(vertex);
}

/* Of a vertex that has a row. */
ANYWHERE uint32_t rows_number(const struct rows *rows, uint32_t vertex)
{
    struct row_index index = rows->index[vertex / WORD_BITS];
    return index.before + bit_count(index.present & (bit_of(vertex) - 1));
}

ANYWHERE struct span rows_find(const struct rows *rows, uint32_t vertex)
{
    struct span span = {0, 0};
    if (rows_have(rows, vertex)) {
        const uint32_t *start = &rows->starts[rows_number(rows, vertex)];
        span.begin = start[0];
        span.end = start[1];
    }
    return span;
}

ANYWHERE double arc_weight(const uint32_t *arc, uint32_t arc_words)
{
    float narrow = 1;
    double wide = 0;
    if (arc_words == 2)
        memcpy(&narrow, arc + 1, sizeof narrow);
    if (arc_words == 3)
        memcpy(&wide, arc + 1, sizeof wide);
    return arc_words == 3 ? wide : (double)narrow;
}

ANYWHERE size_t columns_words(const struct shape *shape)
{
    return 2 * (size_t)shape->vertices + 1 + shape->arcs;
}

ANYWHERE struct columns columns_at(void *ptr, const struct shape *shape)
{
    uint32_t *best = (uint32_t *)ptr;
    struct columns columns = {best, best + shape->vertices, best + 2 * (size_t)shape->vertices + 1};
    return columns;
}

#endif
