/* Parses and describes tables of flags with getopt_long. */
#include "common/options.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns for the first flag: above any character. */
enum { FIRST_CODE = 256 };

/* What it returns for an argument that is not a flag. */
enum { OPERAND_CODE = 1 };

static const struct flag *flag_at(const struct flag *const *tables, int index)
{
    for (; *tables; tables++)
        for (const struct flag *flag = *tables; flag->name; flag++)
            if (index-- == 0)
                return flag;
    return NULL;
}

outcome text_list_append(struct text_list *list, const char *text)
{
    const char **items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items)
        return OUT_OF_MEMORY();
    items[list->count++] = text;
    list->items = items;
    return OUTCOME_OK;
}

int word_position(const char *words, char separator, const char *word, size_t length)
{
    for (int position = 0;; position++) {
        const char *end = strchrnul(words, separator);
        if ((size_t)(end - words) == length && strncmp(words, word, length) == 0)
            return position;
        if (!*end)
            return -1;
        words = end + 1;
    }
}

static outcome store_count(const struct flag *flag, const char *value)
{
    char *end = NULL;
    unsigned long long count = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || count < 1 || count > INT_MAX)
        return FAILURE(OUTCOME_USAGE, "--%s takes a whole number from 1 to %d, not '%s'",
                       flag->name, INT_MAX, value);
    *flag->count = count;
    return OUTCOME_OK;
}

static outcome store_choice(const struct flag *flag, const char *value)
{
    int position = word_position(flag->value, '|', value, strlen(value));
    if (position < 0)
        return FAILURE(OUTCOME_USAGE, "--%s takes %s, not '%s'", flag->name, flag->value, value);
    *flag->choice = position;
    return OUTCOME_OK;
}

static outcome store(const struct flag *flag, const char *value)
{
    if (flag->given) {
        *flag->given = true;
        return OUTCOME_OK;
    }
    /* Another flag where the value should be means that it was forgotten. */
    if (!*value || strncmp(value, "--", 2) == 0)
        return FAILURE(OUTCOME_USAGE, "--%s needs a value: %s", flag->name, flag->value);
    if (flag->count)
        return store_count(flag, value);
    if (flag->choice)
        return store_choice(flag, value);
    if (flag->list)
        return text_list_append(flag->list, value);
    *flag->text = value;
    return OUTCOME_OK;
}

/* getopt_long also takes abbreviations, which a later flag could make ambiguous. */
static bool is_spelt_out(const struct flag *flag, const char *argument)
{
    return argument && strcspn(argument, "=") == strlen("--") + strlen(flag->name);
}

/* Explains why `argument` was refused. Without `tables`, it is simply unknown. */
static outcome refuse(const struct flag *const *tables, const char *argument)
{
    const struct flag *flag =
        tables && optopt >= FIRST_CODE ? flag_at(tables, optopt - FIRST_CODE) : NULL;
    if (!flag)
        return FAILURE(OUTCOME_USAGE, "unknown flag '%s'; see --help", argument);
    if (flag->given)
        return FAILURE(OUTCOME_USAGE, "--%s takes no value", flag->name);
    return FAILURE(OUTCOME_USAGE, "--%s needs a value: %s", flag->name, flag->value);
}

static outcome store_operand(struct text_list *operands, const char *argument)
{
    return operands ? text_list_append(operands, argument)
                    : FAILURE(OUTCOME_USAGE, "unexpected argument '%s'; see --help", argument);
}

static outcome scan(const struct flag *const *tables, const struct option *options, int argc,
                    char **argv, struct text_list *operands)
{
    opterr = 0;
    outcome result = OUTCOME_OK;
    while (!result) {
        const char *argument = optind < argc ? argv[optind] : NULL;
        int code = getopt_long(argc, argv, "-", options, NULL);
        if (code == -1)
            break;
        const struct flag *flag = code >= FIRST_CODE ? flag_at(tables, code - FIRST_CODE) : NULL;
        if (code == OPERAND_CODE)
            result = store_operand(operands, optarg);
        else if (flag && is_spelt_out(flag, argument))
            result = store(flag, optarg);
        else
            result = refuse(flag ? NULL : tables, argument);
    }
    /* Those after "--". */
    for (; optind < argc && !result; optind++)
        result = store_operand(operands, argv[optind]);
    return result;
}

outcome options_parse(const struct flag *const *tables, int argc, char **argv)
{
    return options_parse_operands(tables, argc, argv, NULL);
}

outcome options_parse_operands(const struct flag *const *tables, int argc, char **argv,
                               struct text_list *operands)
{
    int count = 0;
    while (flag_at(tables, count))
        count++;
    struct option *options = calloc((size_t)count + 1, sizeof *options);
    if (!options)
        return OUT_OF_MEMORY();
    for (int i = 0; i < count; i++) {
        const struct flag *flag = flag_at(tables, i);
        options[i] = (struct option){flag->name, flag->given ? no_argument : required_argument,
                                     NULL, FIRST_CODE + i};
    }
    outcome result = scan(tables, options, argc, argv, operands);
    free(options);
    return result;
}

void options_print(const struct flag *const *tables)
{
    for (; *tables; tables++) {
        putchar('\n');
        for (const struct flag *flag = *tables; flag->name; flag++) {
            char form[64];
            snprintf(form, sizeof form, "--%s %s", flag->name, flag->given ? "" : flag->value);
            printf("  %-26s %s\n", form, flag->help);
        }
    }
}
