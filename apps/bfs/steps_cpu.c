/* The steps of a breadth-first search on a core. */
#include "bfs/steps.h"
#include "search/batch.h"

static struct tree open_tree(const covey_call *call)
{
    const struct step *step = call->args;
    *call->data[USE_STATE].used = tree_words(step->shape.vertices, step->depth);
    return tree_at(call->data[USE_STATE].ptr, &step->shape);
}

int bfs_start(const covey_call *call)
{
    const struct step *step = call->args;
    const covey_data *found = &call->data[USE_FOUND];
    struct tree tree = open_tree(call);
    memset(tree.reached, 0, step->shape.vertices / WORD_BITS * sizeof *tree.reached);
    uint32_t source = step->source - step->shape.first;
    *found->used = source < step->shape.vertices;
    if (*found->used) {
        tree.reached[source / WORD_BITS] = bit_of(source);
        tree_visit(tree, source, step->source, 0);
        *(uint32_t *)found->ptr = step->source;
    }
    return 0;
}

/* Returns the new end of `found`. */
static uint32_t *push_row(struct step step, struct tree tree, const uint32_t *targets,
                          struct span span, uint32_t parent, uint32_t *found)
{
    for (uint32_t i = span.begin; i < span.end; i++) {
        uint32_t target = targets[i];
        if (bitmap_has(tree.reached, target))
            continue;
        tree.reached[target / WORD_BITS] |= bit_of(target);
        tree_visit(tree, target, parent, step.depth);
        *found++ = step.shape.first + target;
    }
    return found;
}

int bfs_push(const covey_call *call)
{
    const struct step *step = call->args;
    struct tree tree = open_tree(call);
    struct rows rows = rows_at(call->data[USE_ARCS].ptr, &step->shape);
    const uint32_t *frontier = call->data[USE_FRONTIER].ptr;
    size_t count = *call->data[USE_FRONTIER].used;
    uint32_t *found = call->data[USE_FOUND].ptr;
    uint32_t *end = found;
    struct batch batch;
    for (size_t next = 0; next < count;) {
        for (batch.count = 0; batch.count < BATCH && next < count; next++)
            batch_add(&batch, &rows, frontier[next], frontier[next]);
        batch_find_spans(&batch, &rows, 1);
        for (size_t i = 0; i < batch.count; i++)
            end = push_row(*step, tree, rows.arcs, batch.spans[i], batch.labels[i], end);
    }
    *call->data[USE_FOUND].used = (uint64_t)(end - found);
    return 0;
}

struct pulling {
    struct columns columns;
    struct tree tree;
    const uint32_t *frontier;
    uint32_t depth;
};

/* Of the `wanted` vertices from `first` on, those whose best source is in the frontier. The others'
 * visits are written too, which is harmless and spares a branch. */
static uint32_t pull_best(struct pulling pulling, uint32_t first, uint32_t wanted)
{
    uint32_t found = 0;
    for (; wanted; wanted &= wanted - 1) {
        uint32_t bit = (uint32_t)__builtin_ctz(wanted);
        uint32_t source = pulling.columns.best[first + bit];
        found |= (uint32_t)bitmap_has(pulling.frontier, source) << bit;
        tree_visit(pulling.tree, first + bit, source, pulling.depth);
    }
    return found;
}

static uint32_t pull_others(struct pulling pulling, uint32_t first, uint32_t wanted)
{
    uint32_t found = 0;
    for (; wanted; wanted &= wanted - 1) {
        uint32_t vertex = first + (uint32_t)__builtin_ctz(wanted);
        uint32_t end = pulling.columns.starts[vertex + 1];
        for (uint32_t i = pulling.columns.starts[vertex] + 1; i < end; i++) {
            uint32_t source = pulling.columns.sources[i];
            if (bitmap_has(pulling.frontier, source)) {
                pulling.tree.parents[vertex] = source;
                found |= bit_of(vertex);
                break;
            }
        }
    }
    return found;
}

static void fetch_columns(const struct columns *columns, uint32_t first, uint32_t wanted)
{
    for (; wanted; wanted &= wanted - 1)
        __builtin_prefetch(
            &columns->sources[columns->starts[first + (uint32_t)__builtin_ctz(wanted)] + 1]);
}

/* The columns of one word's vertices are fetched while those of the word before are searched. */
int bfs_pull(const covey_call *call)
{
    const struct step *step = call->args;
    struct tree tree = open_tree(call);
    struct pulling pulling = {columns_at(call->data[USE_ARCS].ptr, &step->shape), tree,
                              call->data[USE_FRONTIER].ptr, step->depth};
    uint32_t *found = call->data[USE_FOUND].ptr;
    uint32_t words = step->shape.vertices / WORD_BITS;
    for (uint32_t word = 0; word <= words; word++) {
        if (word < words) {
            found[word] = pull_best(pulling, word * WORD_BITS, ~tree.reached[word]);
            fetch_columns(&pulling.columns, word * WORD_BITS, ~(tree.reached[word] | found[word]));
        }
        if (word > 0) {
            uint32_t last = word - 1;
            found[last] |=
                pull_others(pulling, last * WORD_BITS, ~(tree.reached[last] | found[last]));
            tree.reached[last] |= found[last];
        }
    }
    return 0;
}
