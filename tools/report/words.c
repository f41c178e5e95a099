/* Formats numbers to three digits, in the unit that suits them. */
#include "report/words.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 60 };

static struct words in_units(double value, double base, const char *const *units)
{
    for (; value >= 999.5 && units[1]; units++)
        value /= base;
    struct words words;
    snprintf(words.text, sizeof words.text, value < 999.5 ? "%.3g %s" : "%.0f %s", value, *units);
    return words;
}

struct words time_words(double microseconds)
{
    return in_units(1e3 * microseconds, 1000, (const char *[]){"ns", "µs", "ms", "s", NULL});
}

struct words byte_words(double bytes)
{
    return in_units(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct words share_words(double share)
{
    struct words words;
    snprintf(words.text, sizeof words.text, "%.0f%%", 100 * share);
    return words;
}

struct words count_words(double count, const char *noun)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.0f", count);
    struct words words;
    size_t length = 0;
    for (const char *digit = digits; *digit; digit++) {
        if (length && strlen(digit) % 3 == 0)
            words.text[length++] = ',';
        words.text[length++] = *digit;
    }
    snprintf(words.text + length, sizeof words.text - length, " %s%s", noun, count == 1 ? "" : "s");
    return words;
}

/* The bytes of the character there, if it controls a terminal or the direction of text; else 0. */
static size_t control_length(const unsigned char *byte)
{
    if (byte[0] == 0xc2 && byte[1] < 0xa0)
        return 2;
    /* U+202A to U+202E, and U+2066 to U+2069. */
    if (byte[0] == 0xe2 && ((byte[1] == 0x80 && byte[2] >= 0xaa && byte[2] <= 0xae) ||
                            (byte[1] == 0x81 && byte[2] >= 0xa6 && byte[2] <= 0xa9)))
        return 3;
    return byte[0] < ' ' || byte[0] == 0x7f;
}

struct words name_words(const char *name)
{
    struct words words = {"\""};
    size_t length = 1;
    const unsigned char *byte = (const unsigned char *)name;
    /* A character's later bytes are 10xxxxxx. */
    while (*byte && (length <= LONGEST_NAME || (*byte & 0xc0) == 0x80)) {
        size_t control = control_length(byte);
        words.text[length++] = (char)(control ? '?' : *byte);
        byte += control ? control : 1;
    }
    snprintf(words.text + length, sizeof words.text - length, "%s\"", *byte ? "..." : "");
    return words;
}
