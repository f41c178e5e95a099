/* Mappings that are never touched. They count against the limits that make an allocation fail, and
 * take no memory. */
#include "base/reserve.h"

#include "base/clock.h"
#include "base/status.h"

#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>

enum { PARTS = 4, PART_BYTES = 16 << 20, HEADROOM = 4 << 20 };

static const double WATCH_INTERVAL = 0.25; /* Seconds. */

static _Atomic(void *) parts[PARTS];

static void *map_pages(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static bool has_room(size_t bytes)
{
    void *pages = map_pages(bytes);
    return pages && munmap(pages, bytes) == 0;
}

void reserve_refill(void)
{
    for (int i = 0; i < PARTS; i++) {
        if (atomic_load_explicit(&parts[i], memory_order_relaxed))
            continue;
        void *none = NULL;
        void *part = has_room((size_t)2 * PART_BYTES) ? map_pages(PART_BYTES) : NULL;
        if (part && !atomic_compare_exchange_strong(&parts[i], &none, part))
            munmap(part, PART_BYTES);
    }
}

bool reserve_spend(void)
{
    for (int i = 0; i < PARTS; i++) {
        void *part = atomic_exchange(&parts[i], NULL);
        if (part)
            return munmap(part, PART_BYTES) == 0;
    }
    return false;
}

void reserve_check(void)
{
    if (!has_room(HEADROOM) && reserve_spend())
        warn("this process has run out of memory, and is using its last reserve");
}

void reserve_watch(void)
{
    static _Atomic double next_look;
    double now = clock_now();
    if (now < atomic_load_explicit(&next_look, memory_order_relaxed))
        return;
    atomic_store_explicit(&next_look, now + WATCH_INTERVAL, memory_order_relaxed);
    reserve_check();
}
