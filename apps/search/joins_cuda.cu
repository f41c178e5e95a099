/* Joining and converting frontiers on a GPU. */
#include "search/device.cuh"
#include "search/joins.h"

/* So many parts go to a launch, as its arguments. */
constexpr unsigned MOST_PARTS = 32;

struct part {
    const void *ptr;
    const uint64_t *used;
    uint32_t offset;
    uint32_t rows;
};

struct parts {
    unsigned count;
    part of[MOST_PARTS];
};

static parts parts_from(const covey_call *call, size_t first)
{
    parts result{};
    for (size_t i = first; i < call->data_count && result.count < MOST_PARTS; i++) {
        const covey_data &data = call->data[i];
        result.of[result.count++] = {data.ptr, data.used, join_offsets(call)[i - JOIN_PARTS],
                                     static_cast<uint32_t>(data.rows)};
    }
    return result;
}

static __global__ void begin_join(summary *total, counter *used)
{
    *total = {0, 0, 0, INFINITY};
    if (used)
        *used = 0;
}

static summary *begin(const covey_call *call)
{
    auto *total = static_cast<summary *>(call->data[JOIN_SUMMARY].ptr);
    begin_join<<<1, 1, 0, stream_of(call)>>>(
        total, reinterpret_cast<counter *>(call->data[JOIN_WHOLE].used));
    return total;
}

/* For a whole warp. */
static __device__ void add_up(summary *total, counter vertices, counter arcs)
{
    vertices = warp_sum(vertices);
    arcs = warp_sum(arcs);
    if (lane() == 0 && vertices) {
        atomicAdd(reinterpret_cast<counter *>(&total->vertices), vertices);
        atomicAdd(reinterpret_cast<counter *>(&total->arcs), arcs);
    }
}

/* A row of the grid for each part, and in it a share of the part for each block. */
template <class Element>
static __global__ void append_lists(list<Element> whole, summary *total,
                                    const __grid_constant__ parts all,
                                    const __grid_constant__ degrees table)
{
    __shared__ counter at;
    const part &own = all.of[blockIdx.y];
    size_t share = (*own.used + thread_count() - 1) / thread_count() * THREADS;
    size_t first = blockIdx.x * share;
    if (first >= *own.used)
        return;
    size_t count = min(share, *own.used - first);
    if (threadIdx.x == 0)
        at = atomicAdd(whole.used, counter{count});
    __syncthreads();
    counter vertices = 0;
    counter arcs = 0;
    for (size_t i = threadIdx.x; i < count; i += THREADS) {
        Element element = static_cast<const Element *>(own.ptr)[first + i];
        whole.elements[at + i] = element;
        if (vertex_of(element) != WAITING) {
            vertices++;
            arcs += table.of_class[degree_class(vertex_of(element))];
        } else if constexpr (std::is_same_v<Element, entry>) {
            atomicAdd(reinterpret_cast<counter *>(&total->waiting), counter{element.note});
            lower(&total->nearest, element.distance);
        }
    }
    add_up(total, vertices, arcs);
}

template <class Element> static void join_lists_of(const covey_call *call)
{
    constexpr unsigned BLOCKS_PER_PART = 128;
    summary *total = begin(call);
    for (size_t first = JOIN_PARTS; first < call->data_count; first += MOST_PARTS) {
        parts some = parts_from(call, first);
        append_lists<<<dim3(BLOCKS_PER_PART, some.count), THREADS, 0, stream_of(call)>>>(
            list<Element>(call->data[JOIN_WHOLE]), total, some,
            *static_cast<const degrees *>(call->args));
    }
}

static int join_lists(const covey_call *call)
{
    if (call->data[JOIN_WHOLE].element_size == sizeof(entry))
        join_lists_of<entry>(call);
    else
        join_lists_of<uint32_t>(call);
    return 0;
}

static __global__ void add_bitmaps(uint32_t *words, uint32_t count, bool is_first, summary *total,
                                   const __grid_constant__ parts all,
                                   const __grid_constant__ degrees table)
{
    counter vertices = 0;
    counter arcs = 0;
    for (uint32_t word = thread_number(); word < count; word += thread_count()) {
        uint32_t bits = 0;
        for (unsigned i = 0; i < all.count; i++)
            if (word - all.of[i].offset < all.of[i].rows)
                bits |= static_cast<const uint32_t *>(all.of[i].ptr)[word - all.of[i].offset];
        words[word] = is_first ? bits : words[word] | bits;
        vertices += bit_count(bits);
        arcs += counter{bit_count(bits)} * table.of_class[degree_class(word * WORD_BITS)];
    }
    add_up(total, vertices, arcs);
}

static int join_bitmaps(const covey_call *call)
{
    /* Every warp ends by adding to the same summary, so there are not too many. */
    constexpr size_t WORDS_PER_THREAD = 4;
    const covey_data &whole = call->data[JOIN_WHOLE];
    summary *total = begin(call);
    size_t first = JOIN_PARTS;
    do {
        add_bitmaps<<<blocks_for(whole.rows / WORDS_PER_THREAD), THREADS, 0, stream_of(call)>>>(
            static_cast<uint32_t *>(whole.ptr), static_cast<uint32_t>(whole.rows),
            first == JOIN_PARTS, total, parts_from(call, first),
            *static_cast<const degrees *>(call->args));
        first += MOST_PARTS;
    } while (first < call->data_count);
    return 0;
}

static __global__ void list_bits(list<uint32_t> vertices, const uint32_t *words, size_t count)
{
    for (size_t word = thread_number(); word < count; word += thread_count())
        for (uint32_t bits = words[word]; bits; bits &= bits - 1)
            vertices.append(static_cast<uint32_t>(word) * WORD_BITS + __ffs(bits) - 1);
}

static int make_list(const covey_call *call)
{
    const covey_data &bitmap = call->data[1];
    cudaError_t error = cudaMemsetAsync(call->data[0].used, 0, sizeof(counter), stream_of(call));
    list_bits<<<blocks_for(bitmap.rows), THREADS, 0, stream_of(call)>>>(
        list<uint32_t>(call->data[0]), static_cast<const uint32_t *>(bitmap.ptr), bitmap.rows);
    return error;
}

static __global__ void set_bits(uint32_t *words, list<uint32_t> vertices)
{
    for (size_t i = thread_number(); i < *vertices.used; i += thread_count())
        atomicOr(&words[vertices.elements[i] / WORD_BITS], bit_of(vertices.elements[i]));
}

static int make_bitmap(const covey_call *call)
{
    const covey_data &bitmap = call->data[0];
    cudaError_t error =
        cudaMemsetAsync(bitmap.ptr, 0, bitmap.rows * sizeof(uint32_t), stream_of(call));
    set_bits<<<blocks_for(bitmap.rows), THREADS, 0, stream_of(call)>>>(
        static_cast<uint32_t *>(bitmap.ptr), list<uint32_t>(call->data[1]));
    return error;
}

const joins joins_cuda = {{join_lists, join_bitmaps}, {make_list, make_bitmap}};
