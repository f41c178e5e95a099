/* The distance is Levenshtein's, with a swap of neighbours as one edit. */
#include "spelling.h"

#include <stdbool.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

static bool is_separator(char letter)
{
    return letter == '.' || letter == '_';
}

static bool is_same(char first, char second)
{
    return ascii_lower(first) == ascii_lower(second) ||
           (is_separator(first) && is_separator(second));
}

size_t spelling_distance(const char *first, const char *second)
{
    size_t height = strnlen(first, LONGEST_NAME);
    size_t width = strnlen(second, LONGEST_NAME);
    /* Between the first i letters of one name and the first j of the other. */
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= LONGEST_NAME; i++)
        edits[i][0] = edits[0][i] = i;
    for (size_t i = 0; i < height; i++)
        for (size_t j = 0; j < width; j++) {
            size_t least = smaller(edits[i][j] + !is_same(first[i], second[j]),
                                   smaller(edits[i][j + 1], edits[i + 1][j]) + 1);
            bool is_swap = i > 0 && j > 0 && is_same(first[i], second[j - 1]) &&
                           is_same(first[i - 1], second[j]);
            edits[i + 1][j + 1] = is_swap ? smaller(least, edits[i - 1][j - 1] + 1) : least;
        }
    return edits[height][width];
}

const char *spelling_nearest(const char *name, const char *const *names)
{
    const char *nearest = *names;
    for (; *names; names++)
        if (spelling_distance(name, *names) < spelling_distance(name, nearest))
            nearest = *names;
    return nearest;
}

int spelling_compare(const char *first, const char *second)
{
    while (*first && ascii_lower(*first) == ascii_lower(*second)) {
        first++;
        second++;
    }
    return (unsigned char)ascii_lower(*first) - (unsigned char)ascii_lower(*second);
}
