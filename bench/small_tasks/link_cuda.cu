/* The kernel that Covey's tasks and the bare launches share. */
#include "small_tasks/link.h"

static __global__ void add_one(uint64_t *count)
{
    ++*count;
}

void link_launch(uint64_t *count, void *stream)
{
    add_one<<<1, 1, 0, static_cast<cudaStream_t>(stream)>>>(count);
}
