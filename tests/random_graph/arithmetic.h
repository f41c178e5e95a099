/* What a task of the random graph computes, on any processor. Every word that it writes depends on
 * every word that it reads, and integers make the result exact. */
#ifndef TESTS_RANDOM_GRAPH_ARITHMETIC_H
#define TESTS_RANDOM_GRAPH_ARITHMETIC_H

#include <covey/kernel.h>

#ifdef __CUDACC__
#define ANYWHERE static inline __host__ __device__
#else
#define ANYWHERE static inline
#endif

/* A task's arguments are a salt and then the mode of each use, all of this type. */
typedef uint32_t word;

ANYWHERE word stir(word one, word other)
{
    word bits = (one ^ (one >> 15)) * 0x2c1b3c6dU + other;
    bits = (bits ^ (bits >> 13)) * 0x297a2d39U;
    return bits ^ (bits >> 16);
}

ANYWHERE size_t word_count(covey_data data)
{
    return data.rows * data.columns;
}

ANYWHERE word *word_at(covey_data data, size_t index)
{
    return (word *)data.ptr + index % data.rows + index / data.rows * data.stride;
}

/* A task's digest is its salt plus these terms of all that it reads. */
ANYWHERE word digest_term(covey_data data, size_t use, size_t index)
{
    return stir(*word_at(data, index), stir((word)use, (word)index));
}

ANYWHERE void write_word(covey_data data, word mode, word digest, size_t index)
{
    word old = mode == COVEY_MODE_UPDATE ? *word_at(data, index) : 0;
    *word_at(data, index) = stir(old + digest, (word)index);
}

#endif
