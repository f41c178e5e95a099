/* The steps of a breadth-first search on a GPU, with a thread, warp or block for each vertex. */
#include "bfs/steps.h"
#include "search/expand.cuh"

struct counted_tree : tree {
    uint64_t *used;

    /* For every thread of a step. */
    __device__ void open(const step &args) const
    {
        if (thread_number() == 0)
            *used = tree_words(args.shape.vertices, args.depth);
    }
};

static counted_tree tree_of(const covey_call *call)
{
    const covey_data &state = call->data[USE_STATE];
    return {tree_at(state.ptr, &step_of(call).shape), state.used};
}

static __global__ void start(step args, counted_tree state, list<uint32_t> found)
{
    state.open(args);
    uint32_t source = args.source - args.shape.first;
    for (size_t word = thread_number(); word < args.shape.vertices / WORD_BITS;
         word += thread_count())
        state.reached[word] = word == source / WORD_BITS ? bit_of(source) : 0;
    if (thread_number() > 0)
        return;
    *found.used = source < args.shape.vertices;
    if (source < args.shape.vertices) {
        tree_visit(state, source, args.source, 0);
        found.elements[0] = args.source;
    }
}

static int launch_start(const covey_call *call)
{
    const step &args = step_of(call);
    start<<<blocks_for(args.shape.vertices / WORD_BITS), THREADS, 0, stream_of(call)>>>(
        args, tree_of(call), list<uint32_t>(call->data[USE_FOUND]));
    return 0;
}

template <unsigned GROUP>
static __global__ void push(step args, counted_tree state, expansion<uint32_t> arcs,
                            list<uint32_t> found)
{
    state.open(args);
    arcs.run<GROUP>([&](uint32_t source, uint32_t arc) {
        uint32_t target = arcs.graph.arcs[arc];
        if (bitmap_has(state.reached, target) ||
            atomicOr(&state.reached[target / WORD_BITS], bit_of(target)) & bit_of(target))
            return;
        tree_visit(state, target, source, args.depth);
        found.append(args.shape.first + target);
    });
}

template <unsigned GROUP> static int launch_push(const covey_call *call)
{
    const step &args = step_of(call);
    list<uint32_t> found(call->data[USE_FOUND]);
    cudaError_t error = cudaMemsetAsync(found.used, 0, sizeof *found.used, stream_of(call));
    expansion<uint32_t> arcs(call, GROUP);
    push<GROUP><<<arcs.blocks, THREADS, 0, stream_of(call)>>>(args, tree_of(call), arcs, found);
    return error;
}

constexpr uint32_t NO_PARENT = UINT32_MAX;

/* The first source in the frontier, of every `stride`th in the span. */
static __device__ uint32_t find_parent(const columns &graph, const uint32_t *frontier, span column,
                                       unsigned stride)
{
    for (uint32_t i = column.begin; i < column.end; i += stride)
        if (bitmap_has(frontier, graph.sources[i]))
            return graph.sources[i];
    return NO_PARENT;
}

/* For a whole warp, whose lanes ask about a vertex each. A column that is still long after a few
 * sources would hold up the warp, so the warp shares the rest. */
static __device__ uint32_t search_column(const columns &graph, const uint32_t *frontier,
                                         span column)
{
    constexpr uint32_t ALONE = 16;
    uint32_t shared = min(column.begin + ALONE, column.end);
    uint32_t parent = find_parent(graph, frontier, {column.begin, shared}, 1);
    for (unsigned left = __ballot_sync(ALL_LANES, parent == NO_PARENT && shared < column.end); left;
         left &= left - 1) {
        unsigned leader = __ffs(left) - 1;
        uint32_t end = __shfl_sync(ALL_LANES, column.end, leader);
        uint32_t source = NO_PARENT;
        unsigned hits = 0;
        for (uint32_t i = __shfl_sync(ALL_LANES, shared, leader); i < end && !hits; i += WARP) {
            source = find_parent(graph, frontier, {i + lane(), min(i + WARP, end)}, WARP);
            hits = __ballot_sync(ALL_LANES, source != NO_PARENT);
        }
        source = __shfl_sync(ALL_LANES, source, hits ? __ffs(hits) - 1 : 0);
        parent = lane() == leader ? source : parent;
    }
    return parent;
}

/* A warp has one word's vertices. */
static __global__ void pull_by_thread(step args, counted_tree state, columns graph,
                                      const uint32_t *frontier, uint32_t *found)
{
    state.open(args);
    for (size_t vertex = thread_number(); vertex < args.shape.vertices; vertex += thread_count()) {
        uint32_t reached = state.reached[vertex / WORD_BITS];
        bool is_wanted = !(reached & bit_of(vertex));
        uint32_t best = is_wanted ? graph.best[vertex] : 0;
        bool is_settled = is_wanted && bitmap_has(frontier, best);
        span column = {0, 0};
        if (is_wanted && !is_settled)
            column = {graph.starts[vertex] + 1, graph.starts[vertex + 1]};
        uint32_t other = search_column(graph, frontier, column);
        uint32_t parent = is_settled ? best : other;
        if (parent != NO_PARENT)
            tree_visit(state, vertex, parent, args.depth);
        uint32_t bits = __ballot_sync(ALL_LANES, parent != NO_PARENT);
        if (lane() == 0) {
            found[vertex / WORD_BITS] = bits;
            state.reached[vertex / WORD_BITS] = reached | bits;
        }
    }
}

template <unsigned GROUP> static __device__ bool any_of_group(bool is_true)
{
    return GROUP == WARP ? __any_sync(ALL_LANES, is_true) : __syncthreads_or(is_true);
}

template <unsigned GROUP>
static __global__ void pull_by_group(step args, counted_tree state, columns graph,
                                     const uint32_t *frontier, uint32_t *found)
{
    state.open(args);
    for (size_t vertex = thread_number() / GROUP; vertex < args.shape.vertices;
         vertex += thread_count() / GROUP) {
        /* Nobody sets its bit before the whole group has read it and voted. */
        if (bitmap_has(state.reached, vertex))
            continue;
        uint32_t end = graph.starts[vertex + 1];
        uint32_t parent = NO_PARENT;
        for (uint32_t i = graph.starts[vertex]; i < end; i += GROUP) {
            parent =
                find_parent(graph, frontier, {i + threadIdx.x % GROUP, min(i + GROUP, end)}, GROUP);
            if (any_of_group<GROUP>(parent != NO_PARENT))
                break;
        }
        if (parent != NO_PARENT &&
            !(atomicOr(&found[vertex / WORD_BITS], bit_of(vertex)) & bit_of(vertex))) {
            atomicOr(&state.reached[vertex / WORD_BITS], bit_of(vertex));
            tree_visit(state, vertex, parent, args.depth);
        }
    }
}

template <unsigned GROUP> static int launch_pull(const covey_call *call)
{
    const step &args = step_of(call);
    auto *found = static_cast<uint32_t *>(call->data[USE_FOUND].ptr);
    auto *kernel = pull_by_thread;
    cudaError_t error = cudaSuccess;
    if constexpr (GROUP > 1) {
        kernel = pull_by_group<GROUP>;
        error =
            cudaMemsetAsync(found, 0, call->data[USE_FOUND].rows * sizeof *found, stream_of(call));
    }
    kernel<<<blocks_for(size_t{args.shape.vertices} * GROUP), THREADS, 0, stream_of(call)>>>(
        args, tree_of(call), columns_at(call->data[USE_ARCS].ptr, &args.shape),
        static_cast<const uint32_t *>(call->data[USE_FRONTIER].ptr), found);
    return error;
}

const cuda_steps bfs_cuda = {{{launch_start},
                              {launch_push<1>, launch_push<WARP>, launch_push<THREADS>},
                              {launch_pull<1>, launch_pull<WARP>, launch_pull<THREADS>}}};
