/* A radix sort of one segment's arcs, over only the bits that its keys can have. */
#include "common/arithmetic.h"
#include "search/arcs.h"

/* Few enough that the ends of all the buckets stay in the cache. */
enum { MOST_DIGIT_BITS = 9 };

static void sort_by_digit(const struct arcs *from, const struct arcs *to, unsigned shift,
                          unsigned bits)
{
    size_t next[(1 << MOST_DIGIT_BITS) + 1] = {0};
    uint64_t mask = (1U << bits) - 1;
    for (size_t i = 0; i < from->count; i++)
        next[(from->keys[i] >> shift & mask) + 1]++;
    for (size_t digit = 0; digit < mask; digit++)
        next[digit + 1] += next[digit];
    for (size_t i = 0; i < from->count; i++) {
        size_t at = next[from->keys[i] >> shift & mask]++;
        to->keys[at] = from->keys[i];
        if (from->weights)
            to->weights[at] = from->weights[i];
    }
}

/* By the half of the key that starts at `shift`, whose values are below `limit`. */
static void sort_by_half(struct arcs *arcs, struct arcs *spare, unsigned shift, uint32_t limit)
{
    unsigned bits = 32 - (unsigned)__builtin_clz(limit - 1);
    for (size_t passes = divide_up(bits, MOST_DIGIT_BITS); passes > 0; passes--) {
        unsigned digit_bits = (unsigned)divide_up(bits, passes);
        sort_by_digit(arcs, spare, shift, digit_bits);
        struct arcs sorted = *spare;
        *spare = *arcs;
        *arcs = sorted;
        shift += digit_bits;
        bits -= digit_bits;
    }
}

static void drop_parallel(struct arcs *arcs)
{
    size_t kept = 0;
    for (size_t i = 0; i < arcs->count; i++) {
        bool is_new = kept == 0 || arcs->keys[i] != arcs->keys[kept - 1];
        kept += is_new;
        arcs->keys[kept - 1] = arcs->keys[i];
        if (arcs->weights && (is_new || arcs->weights[i] < arcs->weights[kept - 1]))
            arcs->weights[kept - 1] = arcs->weights[i];
    }
    arcs->count = kept;
}

bool arcs_sort(struct arcs *arcs, const struct shape *shape)
{
    struct arcs spare;
    bool has_memory = arcs_allocate(&spare, arcs->count, arcs->weights);
    if (has_memory) {
        sort_by_half(arcs, &spare, 0, shape->vertices);
        sort_by_half(arcs, &spare, 32, shape->all_vertices);
        drop_parallel(arcs);
    }
    arcs_free(&spare);
    return has_memory;
}
