/* Reading a user's file, gzipped or not, by lines or by bytes. Every failure names the file. */
#ifndef APPS_COMMON_INPUT_H
#define APPS_COMMON_INPUT_H

#include "common/failure.h"

#include <stdbool.h>
#include <stddef.h>
#include <zlib.h>

enum { LONGEST_LINE = 1 << 26 };

struct input {
    const char *name;
    size_t line;       /* The number of the line last read, from 1. */
    bool line_is_open; /* That line ended with the file, not with a line feed. */
    gzFile file;
    bool is_regular;   /* Not a pipe or a device, so several ranks can each read it. */
    size_t known_size; /* Of a regular file that is not compressed; else 0. */
    char *buffer;      /* Holds the unread bytes from `start` to `end`. */
    size_t start;
    size_t end;
    size_t capacity;
};

/* Call input_close afterwards, even if this fails. */
outcome input_open(struct input *input, const char *name);

/* Accepts a zeroed struct. */
void input_close(struct input *input);

/* Whether the unread bytes begin with `prefix`. */
outcome input_starts_with(struct input *input, const char *prefix, bool *matches);

/* The next `wanted` bytes, or as many as are left. Valid until the next call; not aligned. */
outcome input_bytes(struct input *input, size_t wanted, const char **bytes, size_t *count);

/* The next line, without its end or a byte-order mark, or NULL at the end of the file. The caller
 * may change it, and it is valid until the next call. */
outcome input_line(struct input *input, char **line);

/* Consumes a byte-order mark, if the unread bytes begin with one. */
outcome input_skip_mark(struct input *input);

/* Shows whole lines as they are, without consuming them: `wanted` bytes, which is at least 1, and
 * the rest of their last line, or as many as are left. Valid until the next call. */
outcome input_peek_lines(struct input *input, size_t wanted, const char **bytes, size_t *count);

/* Consumes bytes that input_peek_lines showed. They stay valid. */
static inline void input_consume(struct input *input, size_t count)
{
    input->start += count;
}

/* The place of the next unread byte. Only a file with a `known_size` can change it. */
size_t input_offset(const struct input *input);
outcome input_seek(struct input *input, size_t offset);

/* Records a message that begins with the file and, once lines have been read, the line. */
__attribute__((format(printf, 2, 3))) void input_blame(const struct input *input,
                                                       const char *format, ...);
#define BAD_INPUT(input, ...) (input_blame(input, __VA_ARGS__), (outcome)OUTCOME_USAGE)

#endif
