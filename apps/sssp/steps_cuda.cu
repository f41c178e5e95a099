/* The steps of a search for shortest paths on a GPU, with a thread, a warp or a block for each
 * vertex. A vertex that comes nearer waits at first, and a second kernel finds the near ones. */
#include "search/expand.cuh"
#include "sssp/steps.h"

static paths paths_of(const covey_call *call)
{
    return paths_at(call->data[USE_STATE].ptr, &step_of(call).shape);
}

static __global__ void start(step args, paths state, list<entry> found)
{
    uint32_t source = args.source - args.shape.first;
    size_t words = paths_set_bytes(args.shape.vertices) / sizeof(uint32_t);
    for (size_t i = thread_number(); i < args.shape.vertices; i += thread_count()) {
        state.distances[i] = i == source ? 0 : INFINITY;
        if (i < words)
            state.waiting.words[i] = 0;
    }
    if (thread_number() == 0) {
        *found.used = source < args.shape.vertices;
        found.elements[0] = {args.source, 0, 0};
    }
}

static int launch_start(const covey_call *call)
{
    const step &args = step_of(call);
    start<<<blocks_for(args.shape.vertices), THREADS, 0, stream_of(call)>>>(
        args, paths_of(call), list<entry>(call->data[USE_FOUND]));
    return 0;
}

template <unsigned GROUP>
static __global__ void relax(shape size, paths state, expansion<entry> arcs, list<entry> found)
{
    if (thread_number() == 0) {
        *found.used = 1;
        found.elements[0] = {WAITING, 0, INFINITY};
    }
    arcs.run<GROUP>([&](const entry &source, uint32_t index) {
        const uint32_t *arc = &arcs.graph.arcs[size_t{index} * size.arc_words];
        uint32_t target = *arc;
        double distance = source.distance + arc_weight(arc, size.arc_words);
        if (distance < state.distances[target] && lower(&state.distances[target], distance))
            atomicOr(&state.waiting.words[target / WORD_BITS], bit_of(target));
    });
}

/* Only for a core that takes a later step: a GPU looks at every word. */
static __device__ void set_top(set waiting, uint32_t top, uint32_t marked)
{
    waiting.tops[top] = marked;
    if (marked && !(waiting.peaks[top / WORD_BITS] & bit_of(top)))
        atomicOr(&waiting.peaks[top / WORD_BITS], bit_of(top));
}

/* A thread for each word of the waiting set, so a warp for each word of its tops. */
static __global__ void admit(step args, paths state, list<entry> found)
{
    size_t words = args.shape.vertices / WORD_BITS;
    counter waiting = 0;
    double nearest = INFINITY;
    for (size_t word = thread_number(); word - lane() < words; word += thread_count()) {
        uint32_t bits = word < words ? state.waiting.words[word] : 0;
        const double *distances = &state.distances[word * WORD_BITS];
        uint32_t near = 0;
        for (uint32_t left = bits; left; left &= left - 1) {
            double distance = distances[__ffs(left) - 1];
            near |= distance <= args.horizon ? left & -left : 0;
            nearest = distance <= args.horizon ? nearest : fmin(nearest, distance);
        }
        waiting += bit_count(bits & ~near);
        uint32_t top = __ballot_sync(ALL_LANES, bits & ~near);
        if (lane() == 0)
            set_top(state.waiting, static_cast<uint32_t>(word / WORD_BITS), top);
        if (near)
            state.waiting.words[word] = bits & ~near;
        for (entry *next = found.extend(bit_count(near)); near; near &= near - 1) {
            uint32_t bit = __ffs(near) - 1;
            *next++ = {args.shape.first + static_cast<uint32_t>(word) * WORD_BITS + bit, 0,
                       distances[bit]};
        }
    }
    waiting = warp_sum(waiting);
    nearest = warp_least(nearest);
    if (lane() == 0 && waiting) {
        lower(&found.elements[0].distance, nearest);
        if (args.stage == STAGE_ADVANCE)
            atomicAdd(&found.elements[0].note, static_cast<uint32_t>(waiting));
    }
}

template <unsigned GROUP> static int launch_push(const covey_call *call)
{
    const step &args = step_of(call);
    list<entry> found(call->data[USE_FOUND]);
    expansion<entry> arcs(call, GROUP);
    relax<GROUP>
        <<<arcs.blocks, THREADS, 0, stream_of(call)>>>(args.shape, paths_of(call), arcs, found);
    admit<<<blocks_for(args.shape.vertices / WORD_BITS), THREADS, 0, stream_of(call)>>>(
        args, paths_of(call), found);
    return 0;
}

const cuda_steps sssp_cuda = {
    {{launch_start}, {launch_push<1>, launch_push<WARP>, launch_push<THREADS>}, {}}};
