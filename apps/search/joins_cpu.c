/* Joining and converting frontiers on a core. */
#include "search/joins.h"

#include <math.h>

static void sum_up_vertices(struct summary *summary, const struct degrees *degrees,
                            const uint32_t *vertices, size_t count)
{
    uint64_t arcs = 0;
    for (size_t i = 0; i < count; i++)
        arcs += degrees->of_class[degree_class(vertices[i])];
    *summary = (struct summary){.vertices = count, .arcs = arcs, .nearest = INFINITY};
}

static void sum_up_entries(struct summary *result, const struct degrees *degrees,
                           const struct entry *entries, size_t count)
{
    struct summary summary = {.nearest = INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (entries[i].vertex == WAITING) {
            summary.waiting += entries[i].note;
            summary.nearest = fmin(summary.nearest, entries[i].distance);
        } else {
            summary.vertices++;
            summary.arcs += degrees->of_class[degree_class(entries[i].vertex)];
        }
    }
    *result = summary;
}

static int join_lists(const covey_call *call)
{
    const covey_data *whole = &call->data[JOIN_WHOLE];
    size_t count = 0;
    for (size_t i = JOIN_PARTS; i < call->data_count; i++) {
        const covey_data *part = &call->data[i];
        memcpy((char *)whole->ptr + count * whole->element_size, part->ptr,
               *part->used * whole->element_size);
        count += *part->used;
    }
    *whole->used = count;
    if (whole->element_size == sizeof(struct entry))
        sum_up_entries(call->data[JOIN_SUMMARY].ptr, call->args, whole->ptr, count);
    else
        sum_up_vertices(call->data[JOIN_SUMMARY].ptr, call->args, whole->ptr, count);
    return 0;
}

static int join_bitmaps(const covey_call *call)
{
    const struct degrees *degrees = call->args;
    uint32_t *words = call->data[JOIN_WHOLE].ptr;
    size_t count = call->data[JOIN_WHOLE].rows;
    memset(words, 0, count * sizeof *words);
    for (size_t i = JOIN_PARTS; i < call->data_count; i++) {
        const uint32_t *part = call->data[i].ptr;
        uint32_t *into = words + join_offsets(call)[i - JOIN_PARTS];
        for (size_t word = 0, end = call->data[i].rows; word < end; word++)
            into[word] |= part[word];
    }
    struct summary summary = {.nearest = INFINITY};
    for (uint32_t word = 0; word < count; word++) {
        uint64_t vertices = bit_count(words[word]);
        summary.vertices += vertices;
        summary.arcs += vertices * degrees->of_class[degree_class(word * WORD_BITS)];
    }
    *(struct summary *)call->data[JOIN_SUMMARY].ptr = summary;
    return 0;
}

static int make_list(const covey_call *call)
{
    uint32_t *vertices = call->data[0].ptr;
    const uint32_t *words = call->data[1].ptr;
    size_t count = 0;
    for (uint32_t word = 0; word < call->data[1].rows; word++)
        for (uint32_t bits = words[word]; bits; bits &= bits - 1)
            vertices[count++] = word * WORD_BITS + (uint32_t)__builtin_ctz(bits);
    *call->data[0].used = count;
    return 0;
}

static int make_bitmap(const covey_call *call)
{
    uint32_t *words = call->data[0].ptr;
    const uint32_t *vertices = call->data[1].ptr;
    memset(words, 0, call->data[0].rows * sizeof *words);
    for (size_t i = 0, count = *call->data[1].used; i < count; i++)
        words[vertices[i] / WORD_BITS] |= bit_of(vertices[i]);
    return 0;
}

const struct joins joins_cpu = {{join_lists, join_bitmaps}, {make_list, make_bitmap}};
