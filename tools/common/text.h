/* Text from outside, such as a file's name or a program's error, made fit to show. */
#ifndef TOOLS_COMMON_TEXT_H
#define TOOLS_COMMON_TEXT_H

#include <jansson.h>

/* A JSON string. Unless the text is UTF-8, each byte beyond ASCII becomes '?'. */
json_t *text_to_json(const char *text);

/* On standard output, with '?' for each control character. Accepts NULL. Returns its length. */
int text_print(const char *text);

#endif
