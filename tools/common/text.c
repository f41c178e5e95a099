/* Keeps text from spoiling JSON, or from commanding a terminal. */
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

json_t *text_to_json(const char *text)
{
    json_t *string = json_string(text);
    char *copy = string ? NULL : strdup(text);
    if (!copy)
        return string;
    for (char *letter = copy; *letter; letter++)
        if (!isascii(*letter))
            *letter = '?';
    string = json_string(copy);
    free(copy);
    return string;
}

int text_print(const char *text)
{
    int length = 0;
    for (; text && text[length]; length++)
        putchar(iscntrl((unsigned char)text[length]) ? '?' : text[length]);
    return length;
}
