/* A buffer over zlib's gzread that hands out lines and runs of bytes. */
#include "common/input.h"
#include "common/arithmetic.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_SIZE = 1 << 16 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

void input_blame(const struct input *input, const char *format, ...)
{
    char reason[FAILURE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (input->line)
        failure_note("%s:%zu: %s", input->name, input->line, reason);
    else
        failure_note("%s: %s", input->name, reason);
}

outcome input_open(struct input *input, const char *name)
{
    *input = (struct input){.name = name};
    struct stat facts;
    if (stat(name, &facts) != 0)
        return BAD_INPUT(input, "%s", strerror(errno));
    if (S_ISDIR(facts.st_mode))
        return BAD_INPUT(input, "%s", strerror(EISDIR));
    input->file = gzopen(name, "rb");
    if (!input->file)
        return BAD_INPUT(input, "%s", strerror(errno));
    input->is_regular = S_ISREG(facts.st_mode);
    if (input->is_regular && gzdirect(input->file))
        input->known_size = (size_t)facts.st_size;
    return OUTCOME_OK;
}

void input_close(struct input *input)
{
    if (input->file)
        gzclose(input->file);
    free(input->buffer);
    *input = (struct input){0};
}

static outcome check_stream(const struct input *input)
{
    int code = Z_OK;
    gzerror(input->file, &code);
    if (code == Z_OK)
        return OUTCOME_OK;
    const char *reason = code == Z_ERRNO       ? strerror(errno)
                         : code == Z_BUF_ERROR ? "truncated: the gzip data ends early"
                                               : "the gzip data is damaged";
    return FAILURE(OUTCOME_USAGE, "%s: %s", input->name, reason);
}

static size_t unread(const struct input *input)
{
    return input->end - input->start;
}

/* Buffers at least `wanted` bytes, or all that are left, with room for a terminator after them. */
static outcome fill(struct input *input, size_t wanted)
{
    size_t kept = unread(input);
    if (input->buffer && kept >= wanted)
        return OUTCOME_OK;
    size_t capacity = larger(wanted, READ_SIZE);
    if (!input->buffer || capacity > input->capacity) {
        char *buffer = realloc(input->buffer, capacity + 1);
        if (!buffer)
            return OUT_OF_MEMORY();
        input->buffer = buffer;
        input->capacity = capacity;
    }
    memmove(input->buffer, input->buffer + input->start, kept);
    input->start = 0;
    input->end = kept + gzfread(input->buffer + kept, 1, capacity - kept, input->file);
    return check_stream(input);
}

outcome input_starts_with(struct input *input, const char *prefix, bool *matches)
{
    size_t length = strlen(prefix);
    outcome result = fill(input, length);
    *matches = !result && unread(input) >= length &&
               memcmp(input->buffer + input->start, prefix, length) == 0;
    return result;
}

outcome input_bytes(struct input *input, size_t wanted, const char **bytes, size_t *count)
{
    outcome result = fill(input, wanted);
    if (result)
        return result;
    *bytes = input->buffer + input->start;
    *count = smaller(wanted, unread(input));
    input->start += *count;
    return OUTCOME_OK;
}

/* Buffers up to the first line feed at or after `from`, and measures what comes before it. */
static outcome find_feed(struct input *input, size_t from, size_t *length)
{
    for (size_t searched = 0; searched < LONGEST_LINE; searched = unread(input) - from) {
        size_t wanted = from + smaller(2 * searched + 1, LONGEST_LINE);
        outcome result = fill(input, wanted);
        if (result)
            return result;
        const char *start = input->buffer + input->start;
        size_t end = smaller(unread(input), from + LONGEST_LINE);
        const char *feed = from < end ? memchr(start + from, '\n', end - from) : NULL;
        *length = feed ? (size_t)(feed - start) : unread(input);
        if (feed || unread(input) < wanted)
            return OUTCOME_OK;
    }
    input->line += from == 0;
    return BAD_INPUT(input, "the line is longer than %d MiB", LONGEST_LINE >> 20);
}

outcome input_peek_lines(struct input *input, size_t wanted, const char **bytes, size_t *count)
{
    size_t length = 0;
    outcome result = find_feed(input, wanted - 1, &length);
    if (result)
        return result;
    *bytes = input->buffer + input->start;
    *count = smaller(length + 1, unread(input));
    return OUTCOME_OK;
}

outcome input_skip_mark(struct input *input)
{
    bool has_mark = false;
    outcome result = input_starts_with(input, byte_order_mark, &has_mark);
    input_consume(input, has_mark ? strlen(byte_order_mark) : 0);
    return result;
}

size_t input_offset(const struct input *input)
{
    return (size_t)gztell(input->file) - unread(input);
}

outcome input_seek(struct input *input, size_t offset)
{
    input->start = input->end;
    if (gzseek(input->file, (z_off_t)offset, SEEK_SET) < 0)
        return BAD_INPUT(input, "%s", strerror(errno));
    return OUTCOME_OK;
}

outcome input_line(struct input *input, char **line)
{
    *line = NULL;
    size_t length = 0;
    outcome result = find_feed(input, 0, &length);
    if (result || unread(input) == 0)
        return result;
    char *text = input->buffer + input->start;
    input->line_is_open = length == unread(input);
    input->start += smaller(length + 1, unread(input));
    input->line++;
    if (memchr(text, '\0', length))
        return BAD_INPUT(input, "binary data where ASCII or UTF-8 text was expected");
    while (length > 0 && text[length - 1] == '\r')
        length--;
    text[length] = '\0';
    if (memchr(text, '\r', length))
        return BAD_INPUT(input, "lines end in a bare carriage return; save with LF or CRLF");
    size_t mark = strlen(byte_order_mark);
    *line = input->line == 1 && strncmp(text, byte_order_mark, mark) == 0 ? text + mark : text;
    return OUTCOME_OK;
}
