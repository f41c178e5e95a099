/* Gets slabs from the system. Mapping and then pinning is several times faster than asking the
 * GPU's driver for pinned memory. */
#include "node/host_memory.h"
#include "node/node.h"

#include <sys/mman.h>

#define MIB ((size_t)1 << 20)

/* A hint only: a container may forbid it. */
static void prefer_own_cores(const struct node_config *config, void *ptr, size_t bytes)
{
    const struct placement *placement = config->placement;
    int core = placement->devices[0].core;
    if (!placement->crowded)
        hwloc_set_area_membind(config->topology, ptr, bytes, placement->cores[core < 0 ? 0 : core],
                               HWLOC_MEMBIND_BIND, 0);
}

static void *get_slab(void *context, size_t bytes)
{
    const struct node_config *config = ((struct host_memory *)context)->config;
    void *ptr = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ptr == MAP_FAILED)
        return NULL;
    madvise(ptr, bytes, MADV_HUGEPAGE);
    if (config->placement->device_count == 0)
        return ptr;
    prefer_own_cores(config, ptr, bytes);
    if (config->driver->pin(config->placement->devices[0].ordinal, ptr, bytes)) {
        munmap(ptr, bytes);
        return NULL;
    }
    return ptr;
}

static void put_slab(void *context, void *ptr, size_t bytes)
{
    const struct node_config *config = ((struct host_memory *)context)->config;
    if (config->placement->device_count > 0)
        config->driver->unpin(config->placement->devices[0].ordinal, ptr);
    munmap(ptr, bytes);
}

void host_memory_open(struct host_memory *memory, const struct node_config *config)
{
    memory->config = config;
    pthread_mutex_init(&memory->lock, NULL);
    arena_init(&memory->arena, &(struct arena_source){.get = get_slab,
                                                      .put = put_slab,
                                                      .context = memory,
                                                      .limit = SIZE_MAX,
                                                      .keep = 4096 * MIB,
                                                      .smallest_slab = MIB,
                                                      .largest_slab = 256 * MIB});
}

void host_memory_close(struct host_memory *memory)
{
    arena_free(&memory->arena);
    pthread_mutex_destroy(&memory->lock);
}

void host_memory_keep_all(struct host_memory *memory)
{
    memory->arena.source.keep = SIZE_MAX;
}

struct block *host_memory_take(struct host_memory *memory, size_t bytes)
{
    pthread_mutex_lock(&memory->lock);
    struct block *block = arena_take(&memory->arena, bytes);
    pthread_mutex_unlock(&memory->lock);
    if (!block)
        set_error("rank %d cannot allocate %zu bytes of %shost memory", memory->config->rank, bytes,
                  memory->config->placement->device_count ? "pinned " : "");
    return block;
}

void host_memory_give(struct host_memory *memory, struct block *block)
{
    pthread_mutex_lock(&memory->lock);
    arena_give(&memory->arena, block);
    pthread_mutex_unlock(&memory->lock);
}
