/* Cuts a loop into ranges for parallel_for. */
#include "graph/ranges.h"
#include "common/arithmetic.h"
#include "common/parallel.h"

#include <stdatomic.h>

struct visit {
    size_t count;
    size_t (*body)(size_t begin, size_t end, const void *context);
    const void *context;
    atomic_size_t *least;
};

static void visit_range(size_t index, const void *context)
{
    const struct visit *visit = context;
    size_t begin = index * RANGE_LENGTH;
    size_t found = visit->body(begin, smaller(begin + RANGE_LENGTH, visit->count), visit->context);
    size_t least = NOT_FOUND;
    while (found < least && !atomic_compare_exchange_weak(visit->least, &least, found))
        continue;
}

size_t ranges_visit(size_t count, size_t (*body)(size_t begin, size_t end, const void *context),
                    const void *context)
{
    atomic_size_t least = NOT_FOUND;
    struct visit visit = {count, body, context, &least};
    parallel_for(divide_up(count, RANGE_LENGTH), visit_range, &visit);
    return least;
}
