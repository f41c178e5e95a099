/* Gives Jansson a window on the file, and widens it while a value runs past its end. */
#include "report/stream.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_WINDOW = 1 << 12, LONGEST_VALUE = 1 << 26 };

/* Jansson stops before a character that is cut, which may have this many bytes. */
enum { LONGEST_STUMP = 3 };

static outcome peek(struct input *input, size_t wanted, const char **bytes, size_t *count)
{
    *count = 0;
    outcome result = input_bytes(input, wanted, bytes, count);
    input->start -= *count;
    return result;
}

static void consume(struct input *input, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        input->line += bytes[i] == '\n';
    input_consume(input, count);
}

static outcome refuse_truncated(const struct input *input)
{
    return BAD_INPUT(input, "truncated: the file ends before the trace does");
}

outcome stream_peek(struct input *input, int *byte)
{
    for (;;) {
        const char *bytes;
        size_t count;
        outcome result = peek(input, 1, &bytes, &count);
        *byte = count ? (unsigned char)*bytes : EOF;
        if (*byte <= 0 || !strchr(" \t\r\n", *byte))
            return result;
        consume(input, bytes, 1);
    }
}

outcome stream_mark(struct input *input, const char *marks, int *mark)
{
    outcome result = stream_peek(input, mark);
    if (result || *mark == EOF)
        return result ? result : refuse_truncated(input);
    if (*mark == 0 || !strchr(marks, *mark))
        return BAD_INPUT(input, "damaged: the JSON needs one of '%s' here", marks);
    input_consume(input, 1);
    return OUTCOME_OK;
}

outcome stream_value(struct input *input, json_t **value)
{
    *value = NULL;
    for (size_t wanted = FIRST_WINDOW; wanted <= LONGEST_VALUE; wanted *= 4) {
        const char *bytes;
        size_t count;
        outcome result = peek(input, wanted, &bytes, &count);
        if (result)
            return result;
        json_error_t error;
        *value = json_loadb(bytes, count, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
        size_t used = (size_t)error.position;
        bool has_stump = !*value && json_error_code(&error) == json_error_invalid_utf8;
        bool is_cut = used + (has_stump ? LONGEST_STUMP : 0) >= count;
        if (is_cut && count == wanted) {
            json_decref(*value);
            *value = NULL;
            continue;
        }
        consume(input, bytes, used);
        if (*value)
            return OUTCOME_OK;
        return is_cut ? refuse_truncated(input) : BAD_INPUT(input, "damaged: not JSON in UTF-8");
    }
    return BAD_INPUT(input, "an event is longer than %d MiB", LONGEST_VALUE >> 20);
}
