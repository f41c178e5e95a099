/* Visiting the arcs from a frontier on a GPU, with a thread, a warp or a block for each vertex.
 *
 * One hub's row would outlast all the others, whichever of those it had. So the first blocks of the
 * grid share the hubs' rows, and the others leave them out. */
#ifndef APPS_SEARCH_EXPAND_CUH
#define APPS_SEARCH_EXPAND_CUH

#include "search/device.cuh"

template <class Element> struct expansion {
    rows graph;
    const Element *frontier;
    const uint64_t *count;
    uint32_t hubs;
    unsigned hub_blocks;
    unsigned blocks; /* To launch. */

    expansion(const covey_call *call, unsigned group)
        : graph(rows_at(call->data[USE_ARCS].ptr, &step_of(call).shape)),
          frontier(static_cast<const Element *>(call->data[USE_FRONTIER].ptr)),
          count(call->data[USE_FRONTIER].used), hubs(step_of(call).hubs),
          hub_blocks(hubs ? blocks_for(step_of(call).arcs / 4) : 0),
          blocks(hub_blocks + blocks_for((size_t{step_of(call).vertices} + 1) * group))
    {
    }

    __device__ span row_of(size_t item, bool of_hub) const
    {
        uint32_t vertex = item < *count ? vertex_of(frontier[item]) : WAITING;
        return vertex != WAITING && (vertex < hubs) == of_hub ? rows_find(&graph, vertex)
                                                              : span{0, 0};
    }

    /* For a whole warp, which takes the rows that its lanes offer one after another. */
    template <class Visit>
    __device__ void share_rows(size_t item, span row, uint32_t stride, Visit visit) const
    {
        for (unsigned left = __ballot_sync(ALL_LANES, row.begin < row.end); left;
             left &= left - 1) {
            int leader = __ffs(left) - 1;
            Element source = frontier[__shfl_sync(ALL_LANES, item, leader)];
            uint32_t end = __shfl_sync(ALL_LANES, row.end, leader);
            for (uint32_t arc = __shfl_sync(ALL_LANES, row.begin, leader) + lane(); arc < end;
                 arc += stride)
                visit(source, arc);
        }
    }

    /* Teams of `members` warps each look through a part of the frontier, interleaved since like
     * vertices come together, and share each row that they find. */
    template <class Visit>
    __device__ void visit_by_team(size_t warp, size_t teams, uint32_t members, bool of_hubs,
                                  Visit visit) const
    {
        size_t team = warp / members;
        for (size_t first = team; team < teams && first < *count; first += teams * WARP) {
            size_t item = first + lane() * teams;
            span row = row_of(item, of_hubs);
            row.begin += static_cast<uint32_t>(warp + item / teams) % members * WARP;
            share_rows(item, row, members * WARP, visit);
        }
    }

    template <class Visit> __device__ void visit_hubs(Visit visit) const
    {
        constexpr size_t ITEMS_PER_TEAM = 256;
        constexpr size_t SMALLEST_TEAM = THREADS / WARP;
        size_t warps = hub_blocks * THREADS / WARP;
        size_t teams = min(*count / ITEMS_PER_TEAM + 1, warps / SMALLEST_TEAM);
        visit_by_team(thread_number() / WARP, teams, static_cast<uint32_t>(warps / teams), true,
                      visit);
    }

    /* A row that is long enough for the whole warp would otherwise hold it up. */
    template <class Visit> __device__ void visit_by_thread(size_t item, Visit visit) const
    {
        span row = row_of(item, false);
        bool is_long = row.end - row.begin >= WARP / 2;
        share_rows(item, is_long ? row : span{0, 0}, WARP, visit);
        for (uint32_t arc = row.begin; !is_long && arc < row.end; arc++)
            visit(frontier[item], arc);
    }

    /* Calls visit(element of the frontier, number of the arc). */
    template <unsigned GROUP, class Visit> __device__ void run(Visit visit) const
    {
        if (blockIdx.x < hub_blocks)
            return visit_hubs(visit);
        size_t groups = size_t{blocks - hub_blocks} * THREADS / GROUP;
        size_t thread = thread_number() - size_t{hub_blocks} * THREADS;
        if constexpr (GROUP > 1)
            visit_by_team(thread / WARP, groups, GROUP / WARP, false, visit);
        else
            for (size_t item = thread; item - lane() < *count; item += groups)
                visit_by_thread(item, visit);
    }
};

#endif
