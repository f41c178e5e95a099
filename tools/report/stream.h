/* Walking through a JSON file that is too large to be one tree: its outer punctuation mark by mark,
 * and each value between the marks whole. The input's `line` follows along. */
#ifndef TOOLS_REPORT_STREAM_H
#define TOOLS_REPORT_STREAM_H

#include "common/input.h"

#include <jansson.h>

/* Skips white space, and shows the next byte, or EOF. */
outcome stream_peek(struct input *input, int *byte);

/* Takes one of `marks`. */
outcome stream_mark(struct input *input, const char *marks, int *mark);

/* The caller owns the value, which is NULL after a failure. */
outcome stream_value(struct input *input, json_t **value);

#endif
