/* A radix sort of one segment's arcs, over only the bits that its keys can have. */
#include "common/arithmetic.h"
#include "common/parallel.h"
#include "search/arcs.h"

/* Few enough that the ends of all the buckets stay in the cache. */
enum { MOST_DIGIT_BITS = 9, DIGITS = 1 << MOST_DIGIT_BITS };

/* Threads share a pass by pieces, of which a shorter one is not worth a thread. */
enum { MOST_PIECES = 32, SHORTEST_PIECE = 1 << 16 };

struct pass {
    struct arcs from;
    struct arcs to;
    unsigned shift;
    uint64_t mask;
    size_t pieces;
    size_t (*cursors)[DIGITS]; /* For each piece: how many have each digit, then where they go. */
};

static void count_piece(size_t piece, const void *context)
{
    const struct pass pass = *(const struct pass *)context;
    size_t end = pass.from.count * (piece + 1) / pass.pieces;
    memset(pass.cursors[piece], 0, sizeof pass.cursors[piece]);
    for (size_t i = pass.from.count * piece / pass.pieces; i < end; i++)
        pass.cursors[piece][pass.from.keys[i] >> pass.shift & pass.mask]++;
}

static void move_piece(size_t piece, const void *context)
{
    const struct pass pass = *(const struct pass *)context;
    size_t end = pass.from.count * (piece + 1) / pass.pieces;
    for (size_t i = pass.from.count * piece / pass.pieces; i < end; i++) {
        size_t at = pass.cursors[piece][pass.from.keys[i] >> pass.shift & pass.mask]++;
        pass.to.keys[at] = pass.from.keys[i];
        if (pass.from.weights)
            pass.to.weights[at] = pass.from.weights[i];
    }
}

static void sort_by_digit(const struct arcs *from, const struct arcs *to, unsigned shift,
                          unsigned bits)
{
    size_t cursors[MOST_PIECES][DIGITS];
    size_t pieces = smaller(from->count / SHORTEST_PIECE + 1, MOST_PIECES);
    struct pass pass = {*from, *to, shift, (1U << bits) - 1, pieces, cursors};
    parallel_for(pieces, count_piece, &pass);
    size_t total = 0;
    for (size_t digit = 0; digit < DIGITS; digit++)
        for (size_t piece = 0; piece < pieces; piece++) {
            size_t count = cursors[piece][digit];
            cursors[piece][digit] = total;
            total += count;
        }
    parallel_for(pieces, move_piece, &pass);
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

void arcs_drop_parallel(struct arcs *arcs)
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
    }
    arcs_free(&spare);
    return has_memory;
}
