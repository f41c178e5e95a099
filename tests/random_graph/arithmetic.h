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

#define DOOMED_SALT UINT32_MAX /* The kernel does its work, and then says that it failed. */

ANYWHERE word stir(word one, word other)
{
    word bits = (one ^ (one >> 15)) * 0x2c1b3c6dU + other;
    bits = (bits ^ (bits >> 13)) * 0x297a2d39U;
    return bits ^ (bits >> 16);
}

ANYWHERE size_t word_count(covey_data data)
{
    return data.used ? *data.used : data.rows * data.columns;
}

ANYWHERE word *word_at(covey_data data, size_t index)
{
    return (word *)data.ptr + index % data.rows + index / data.rows * data.stride;
}

/* These two add, so their order does not matter; and they must not look at the value. */
ANYWHERE bool mode_adds(word mode)
{
    return mode == COVEY_MODE_COMMUTE || mode == COVEY_MODE_REDUCE;
}

ANYWHERE bool mode_reads(word mode)
{
    return mode == COVEY_MODE_READ || mode == COVEY_MODE_UPDATE || mode == COVEY_MODE_SCRATCH;
}

ANYWHERE bool mode_writes(word mode)
{
    return mode != COVEY_MODE_READ && mode != COVEY_MODE_SCRATCH;
}

/* A task's digest is its salt plus these terms of all that it reads. A scratch buffer is first
 * written from the salt and then read, so the digest shows whether another task was in it. */
ANYWHERE word digest_term(covey_data data, size_t use, size_t index)
{
    return stir(*word_at(data, index), stir((word)use, (word)index));
}

/* Comes before the words are written. */
ANYWHERE void write_count(covey_data data, word mode, word digest)
{
    if (data.used && mode == COVEY_MODE_WRITE)
        *data.used = digest % 3 ? digest % (data.rows + 1) : data.rows;
}

ANYWHERE void write_word(covey_data data, word mode, word digest, size_t index)
{
    word *at = word_at(data, index);
    word term = stir((mode == COVEY_MODE_UPDATE ? *at : 0) + digest, (word)index);
    *at = mode_adds(mode) ? *at + term : term;
}

/* Addition, or with a bias as the identity, which shows whether partial values were given it. */
ANYWHERE void combine_word(covey_data sum, covey_data partial, word bias, size_t index)
{
    *word_at(sum, index) += *word_at(partial, index) - bias;
}

#endif
