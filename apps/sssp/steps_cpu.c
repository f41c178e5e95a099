/* The steps of a search for shortest paths on a core. A push goes on within its segment until
 * nothing there comes nearer, which saves a road network most of its rounds. */
#include "search/batch.h"
#include "sssp/steps.h"

#include <math.h>

struct push {
    struct shape shape;
    struct paths paths;
    struct rows rows;
    double horizon;
    double nearest;
};

static inline void set_add_word(struct set set, uint32_t word, uint32_t bits)
{
    uint32_t top = word / WORD_BITS;
    set.words[word] |= bits;
    set.tops[top] |= bits ? bit_of(word) : 0;
    set.peaks[top / WORD_BITS] |= bits ? bit_of(top) : 0;
}

static inline void set_add(struct set set, uint32_t vertex)
{
    set_add_word(set, vertex / WORD_BITS, bit_of(vertex));
}

/* Moves `*top` on to the next that is marked in the peaks. False if there is none. */
static bool set_next_top(struct set set, uint32_t vertices, uint32_t *top)
{
    uint32_t from = UINT32_MAX << ((*top + 1) % WORD_BITS);
    for (uint32_t peak = (*top + 1) / WORD_BITS; peak < set_peak_count(vertices); peak++) {
        uint32_t marked = set.peaks[peak] & from;
        from = UINT32_MAX;
        if (!marked)
            continue;
        *top = peak * WORD_BITS + (uint32_t)__builtin_ctz(marked);
        return true;
    }
    return false;
}

/* Takes out the first word from `*word` on that may be non-zero. False if there is none. */
static bool set_take_word(struct set set, uint32_t vertices, uint32_t *word, uint32_t *bits)
{
    uint32_t top = *word / WORD_BITS;
    if (top >= set_top_count(vertices))
        return false;
    uint32_t marked = set.tops[top] & (UINT32_MAX << (*word % WORD_BITS));
    for (; !marked; marked = set.tops[top]) {
        set.peaks[top / WORD_BITS] &= set.tops[top] ? UINT32_MAX : ~bit_of(top);
        if (!set_next_top(set, vertices, &top))
            return false;
    }
    *word = top * WORD_BITS + (uint32_t)__builtin_ctz(marked);
    *bits = set.words[*word];
    set.words[*word] = 0;
    set.tops[top] &= ~bit_of(*word);
    return true;
}

int sssp_start(const covey_call *call)
{
    const struct step *step = call->args;
    struct paths paths = paths_at(call->data[USE_STATE].ptr, &step->shape);
    for (uint32_t i = 0; i < step->shape.vertices; i++)
        paths.distances[i] = INFINITY;
    memset(paths.waiting.words, 0, paths_set_bytes(step->shape.vertices));
    uint32_t source = step->source - step->shape.first;
    *call->data[USE_FOUND].used = source < step->shape.vertices;
    if (source < step->shape.vertices) {
        paths.distances[source] = 0;
        *(struct entry *)call->data[USE_FOUND].ptr = (struct entry){.vertex = step->source};
    }
    return 0;
}

static inline void relax_batch(struct push *push, const struct batch *batch,
                               const struct entry *entries, uint32_t arc_words)
{
    const struct paths paths = push->paths;
    const double horizon = push->horizon;
    double nearest = push->nearest;
    for (size_t i = 0; i < batch->count; i++) {
        double start = entries[batch->labels[i]].distance;
        const uint32_t *arc = &push->rows.arcs[(size_t)batch->spans[i].begin * arc_words];
        const uint32_t *end = &push->rows.arcs[(size_t)batch->spans[i].end * arc_words];
        for (; arc < end; arc += arc_words) {
            double distance = start + arc_weight(arc, arc_words);
            if (distance >= paths.distances[*arc])
                continue;
            paths.distances[*arc] = distance;
            set_add(distance <= horizon ? paths.near : paths.waiting, *arc);
            nearest = distance > horizon && distance < nearest ? distance : nearest;
        }
    }
    push->nearest = nearest;
}

static void relax(struct push *push, const struct entry *entries, size_t count)
{
    const struct shape shape = push->shape;
    struct batch batch;
    for (size_t next = 0; next < count;) {
        for (batch.count = 0; batch.count < BATCH && next < count; next++) {
            const struct entry *entry = &entries[next];
            bool is_own = entry->vertex - shape.first < shape.vertices;
            if (entry->vertex != WAITING && !(is_own && entry->note == RELAXED_AT_HOME))
                batch_add(&batch, &push->rows, entry->vertex, (uint32_t)next);
        }
        batch_find_spans(&batch, &push->rows, shape.arc_words);
        /* So that each gets a loop of its own. */
        if (shape.arc_words == 1)
            relax_batch(push, &batch, entries, 1);
        else if (shape.arc_words == 2)
            relax_batch(push, &batch, entries, 2);
        else
            relax_batch(push, &batch, entries, 3);
    }
}

/* Returns how many go on waiting. */
static uint32_t admit_waiting(struct push *push)
{
    const struct paths *paths = &push->paths;
    uint32_t count = 0;
    uint32_t bits = 0;
    double nearest = push->nearest;
    for (uint32_t word = 0; set_take_word(paths->waiting, push->shape.vertices, &word, &bits);
         word++) {
        uint32_t near = 0;
        for (uint32_t left = bits; left; left &= left - 1) {
            uint32_t bit = (uint32_t)__builtin_ctz(left);
            double distance = paths->distances[word * WORD_BITS + bit];
            near |= (uint32_t)(distance <= push->horizon) << bit;
            distance = distance <= push->horizon ? INFINITY : distance;
            nearest = distance < nearest ? distance : nearest;
        }
        set_add_word(paths->near, word, near);
        set_add_word(paths->waiting, word, bits & ~near);
        count += bit_count(bits & ~near);
    }
    push->nearest = nearest;
    return count;
}

/* Returns the new end of `entries`. */
static struct entry *list_word(const struct push *push, uint32_t word, uint32_t bits, uint32_t note,
                               struct entry *entries)
{
    for (; bits; bits &= bits - 1) {
        uint32_t vertex = word * WORD_BITS + (uint32_t)__builtin_ctz(bits);
        *entries++ =
            (struct entry){push->shape.first + vertex, note, push->paths.distances[vertex]};
    }
    return entries;
}

/* One pass over the near vertices, which may make others near. Returns whether there were any. */
static bool sweep(struct push *push)
{
    const struct paths *paths = &push->paths;
    struct entry entries[BATCH + WORD_BITS];
    struct entry *end = entries;
    uint32_t word = 0;
    uint32_t bits = 0;
    for (; set_take_word(paths->near, push->shape.vertices, &word, &bits); word++) {
        paths->waiting.words[word] &= ~bits;
        set_add_word(paths->found, word, bits);
        end = list_word(push, word, bits, 0, end);
        if (end - entries >= BATCH) {
            relax(push, entries, (size_t)(end - entries));
            end = entries;
        }
    }
    relax(push, entries, (size_t)(end - entries));
    return word > 0;
}

int sssp_push(const covey_call *call)
{
    const struct step *step = call->args;
    const covey_data *data = call->data;
    struct push push = {step->shape, paths_at(data[USE_STATE].ptr, &step->shape),
                        rows_at(data[USE_ARCS].ptr, &step->shape), step->horizon, INFINITY};
    relax(&push, data[USE_FRONTIER].ptr, *data[USE_FRONTIER].used);
    uint32_t waiting = step->stage == STAGE_ADVANCE ? admit_waiting(&push) : 0;
    while (sweep(&push)) {
    }
    struct entry *found = data[USE_FOUND].ptr;
    struct entry *end = found;
    *end++ = (struct entry){WAITING, waiting, push.nearest};
    uint32_t bits = 0;
    for (uint32_t word = 0; set_take_word(push.paths.found, push.shape.vertices, &word, &bits);
         word++)
        end = list_word(&push, word, bits, RELAXED_AT_HOME, end);
    *data[USE_FOUND].used = (uint64_t)(end - found);
    return 0;
}
