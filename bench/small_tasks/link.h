/* A link of the chain on a GPU: one thread that adds 1 to a count. */
#ifndef BENCH_SMALL_TASKS_LINK_H
#define BENCH_SMALL_TASKS_LINK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* CMake adds it in a build with CUDA. Elsewhere it is NULL. */
__attribute__((weak)) void link_launch(uint64_t *count, void *stream);

#ifdef __cplusplus
}
#endif

#endif
