/* Random numbers without state: any thread of any rank can compute any element of any stream. */
#ifndef APPS_COMMON_RANDOM_H
#define APPS_COMMON_RANDOM_H

#include <stdint.h>

/* Element `index` of the SplitMix64 stream that starts from `seed`. */
static inline uint64_t random_bits(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Uniform in [-1, 1). */
static inline double random_signed(uint64_t seed, uint64_t index)
{
    return (double)(int64_t)(random_bits(seed, index) >> 11) * 0x1p-52 - 1;
}

#endif
