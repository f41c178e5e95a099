/* Comparing names as people type them, the same way in every locale. */
#ifndef SUPPORT_SPELLING_H
#define SUPPORT_SPELLING_H

#include <stddef.h>

/* How many edits or swaps of letters lie between the first 64 bytes of two names, case and '.'
 * against '_' aside. */
size_t spelling_distance(const char *first, const char *second);

/* The earliest of the least distant `names`, which end with NULL. */
const char *spelling_nearest(const char *name, const char *const *names);

/* Like strcmp, case aside. */
int spelling_compare(const char *first, const char *second);

/* tolower and toupper follow the program's locale, where 'I' and 'i' need not be a pair. */
static inline char ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static inline char ascii_upper(char letter)
{
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

#endif
