/* What the searches' CUDA kernels share. Every block has THREADS threads. */
#ifndef APPS_SEARCH_DEVICE_CUH
#define APPS_SEARCH_DEVICE_CUH

#include "search/steps.h"

#include <algorithm>
#include <cooperative_groups.h>

using counter = unsigned long long;

constexpr unsigned THREADS = 256;
constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = ~0U;

/* A few times what the largest GPUs hold at once. Kernels loop over what is beyond. */
constexpr size_t MOST_BLOCKS = 4096;

static inline unsigned blocks_for(size_t threads)
{
    return static_cast<unsigned>(
        std::clamp<size_t>((threads + THREADS - 1) / THREADS, 1, MOST_BLOCKS));
}

static inline cudaStream_t stream_of(const covey_call *call)
{
    return static_cast<cudaStream_t>(call->stream);
}

static inline const step &step_of(const covey_call *call)
{
    return *static_cast<const step *>(call->args);
}

static inline __device__ size_t thread_number()
{
    return static_cast<size_t>(blockIdx.x) * THREADS + threadIdx.x;
}

static inline __device__ size_t thread_count()
{
    return static_cast<size_t>(gridDim.x) * THREADS;
}

static inline __device__ unsigned lane()
{
    return threadIdx.x % WARP;
}

static inline __device__ uint32_t vertex_of(uint32_t vertex)
{
    return vertex;
}

static inline __device__ uint32_t vertex_of(const entry &element)
{
    return element.vertex;
}

/* A counted handle. */
template <class Element> struct list {
    Element *elements;
    counter *used;

    explicit list(const covey_data &data)
        : elements(static_cast<Element *>(data.ptr)), used(reinterpret_cast<counter *>(data.used))
    {
    }

    /* For a whole warp: room for each lane's elements. */
    __device__ Element *extend(unsigned count) const
    {
        unsigned through_own = count;
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            unsigned before = __shfl_up_sync(ALL_LANES, through_own, distance);
            through_own += lane() >= distance ? before : 0;
        }
        counter first = 0;
        if (lane() == WARP - 1 && through_own)
            first = atomicAdd(used, counter{through_own});
        return elements + __shfl_sync(ALL_LANES, first, WARP - 1) + through_own - count;
    }

    /* With one atomic operation for the lanes that come here together. */
    __device__ void append(Element element) const
    {
        auto lanes = cooperative_groups::coalesced_threads();
        counter first = 0;
        if (lanes.thread_rank() == 0)
            first = atomicAdd(used, counter{lanes.size()});
        elements[lanes.shfl(first, 0) + lanes.thread_rank()] = element;
    }
};

/* Numbers that are not negative are ordered as their bits are. Returns whether it was lowered. */
static inline __device__ bool lower(double *number, double value)
{
    auto bits = static_cast<counter>(__double_as_longlong(value));
    return bits < atomicMin(reinterpret_cast<counter *>(number), bits);
}

/* For a whole warp. The first lane gets the answer. */
static inline __device__ counter warp_sum(counter value)
{
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(ALL_LANES, value, distance);
    return value;
}

static inline __device__ double warp_least(double value)
{
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        value = fmin(value, __shfl_down_sync(ALL_LANES, value, distance));
    return value;
}

#endif
