/* A long kernel that can be interrupted between its blocks. Each of a block's threads steps a
 * congruential generator many times from its own seed, and adds the result to the block's word. */
#ifndef APPS_PREEMPT_MIX_H
#define APPS_PREEMPT_MIX_H

#include <covey/interrupt.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MIX_THREADS = 1024 };

/* It updates one handle, which has a uint32_t for each block. */
struct mix_arguments {
    uint32_t factor;
    uint32_t addend;
    uint32_t steps;
};

int mix_cpu(const covey_call *call);

/* NULL in a build without CUDA. */
extern covey_function *const mix_cuda;

/* What tasks have added to each block's word, as a function of its seeds. Zero is none. */
struct mix_total {
    uint32_t factor;
    uint32_t addend;
};

void mix_count(struct mix_total *total, struct mix_arguments arguments, uint32_t tasks);
uint32_t mix_expected(struct mix_total total, size_t block);

#ifdef __cplusplus
}
#endif

#endif
