/* Each mapping begins with its own length. */
#include "search/pages.h"

#include <sys/mman.h>

enum { HEADER_BYTES = 64 };

void *pages_allocate(size_t bytes)
{
    size_t length = bytes + HEADER_BYTES;
    size_t *mapping =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    madvise(mapping, length, MADV_HUGEPAGE);
    *mapping = length;
    return (char *)mapping + HEADER_BYTES;
}

void pages_free(void *ptr)
{
    if (!ptr)
        return;
    size_t *mapping = (void *)((char *)ptr - HEADER_BYTES);
    munmap(mapping, *mapping);
}
