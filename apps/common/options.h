/* Command-line flags, declared once in tables that drive both parsing and --help. */
#ifndef APPS_COMMON_OPTIONS_H
#define APPS_COMMON_OPTIONS_H

#include "common/failure.h"

#include <stdbool.h>
#include <stddef.h>

/* Start it zeroed, and free `items`. The strings are not copied. */
struct text_list {
    const char **items;
    size_t count;
};

/* The last two are written. A result may take the place of an operand, as in A = A·B. */
enum file_use { FILE_NONE, FILE_READ, FILE_OPERAND, FILE_RESULT, FILE_WRITTEN };

/* One flag. Exactly one destination is set; it keeps its value if the flag is not given. */
struct flag {
    const char *name;
    const char *value; /* What --help calls the value. For a choice, the words: "one|other". */
    const char *help;
    bool *given;            /* Takes no value. */
    size_t *count;          /* A whole number from 1 to INT_MAX. */
    const char **text;      /* Not empty. */
    int *choice;            /* The word's position in `value`, from 0. */
    struct text_list *list; /* May be repeated. */
    enum file_use file;     /* If the text names one. */
};

/* `tables` ends with NULL, and each table with a flag that has no name. */
outcome options_parse(const struct flag *const *tables, int argc, char **argv);
/* The same, but arguments that are not flags are collected instead of refused. */
outcome options_parse_operands(const struct flag *const *tables, int argc, char **argv,
                               struct text_list *operands);
void options_print(const struct flag *const *tables);

outcome text_list_append(struct text_list *list, const char *text);

/* The position of a word of `length` characters among `words`, or -1. */
int word_position(const char *words, char separator, const char *word, size_t length);

#endif
