/* Allocates, touches and pins a case's memory. */
#include "region.h"
#include "common/arithmetic.h"
#include "common/parallel.h"
#include "common/progress.h"
#include "gpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void touch_page(size_t index, const void *context)
{
    const struct region *region = context;
    memset(region->memory + index * HUGE_PAGE, 0, HUGE_PAGE);
}

static outcome allocate_here(struct region *region, const struct machine *machine, size_t bytes)
{
    region->memory = aligned_alloc(HUGE_PAGE, bytes);
    if (!region->memory)
        return OUT_OF_MEMORY();
    madvise(region->memory, bytes, MADV_HUGEPAGE);
    /* Pinning would fault the pages in on one thread. */
    parallel_for(bytes / HUGE_PAGE, touch_page, region);
    if (machine->gpu_count == 0)
        return OUTCOME_OK;
    outcome result = gpu_pin(machine, region->memory, bytes);
    region->is_pinned = !result;
    return result;
}

outcome region_allocate(struct region *region, const struct machine *machine, size_t bytes)
{
    progress_show("allocating");
    return job_agree(allocate_here(region, machine, round_up(larger(bytes, 1), HUGE_PAGE)));
}

void region_free(struct region *region)
{
    if (region->is_pinned)
        gpu_unpin(region->memory);
    free(region->memory);
    *region = (struct region){0};
}
