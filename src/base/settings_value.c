/* Turning a setting's text into its field, the same way in every locale. */
#include "base/settings_table.h"
#include "base/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

enum { SIZE_TEXT_CAPACITY = 24, LARGEST_DENOMINATOR = 1000000 };

/* A table of them ends with one that has no name. Amounts are printed in the first that fits. */
struct unit {
    const char *name;
    int64_t amount;
};

/* A bare K, M or G is left out: other programs disagree on whether it means 1000 or 1024. */
static const struct unit sizes[] = {{"PiB", INT64_C(1) << 50},
                                    {"TiB", INT64_C(1) << 40},
                                    {"GiB", 1 << 30},
                                    {"MiB", 1 << 20},
                                    {"KiB", 1 << 10},
                                    {"", 1},
                                    {"B", 1},
                                    {"kB", 1000},
                                    {"MB", 1000000},
                                    {"GB", 1000000000},
                                    {"TB", INT64_C(1000000000000)},
                                    {"PB", INT64_C(1000000000000000)},
                                    {0}};

static const struct unit durations[] = {
    {"s", 1000000000}, {"ms", 1000000}, {"us", 1000}, {"ns", 1}, {0}};

/* numerator / denominator, followed by `unit`. */
struct number {
    int64_t numerator;
    int64_t denominator;
    const char *unit;
};

static bool is_word(const char *text, const char *word)
{
    return spelling_compare(text, word) == 0;
}

static bool parse_number(const char *text, struct number *number)
{
    *number = (struct number){.denominator = 1};
    bool has_digit = false;
    bool has_point = false;
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
            continue;
        }
        if (number->numerator >= INT64_MAX / 10 || number->denominator >= LARGEST_DENOMINATOR)
            return false;
        number->numerator = number->numerator * 10 + (*text - '0');
        number->denominator *= has_point ? 10 : 1;
        has_digit = true;
    }
    number->unit = text + strspn(text, BLANKS);
    return has_digit;
}

/* Rounds down to whole bytes. A fraction without a unit is refused: "0.8" is no size, and "8.192"
 * may mean eight thousand. */
static bool scale(const struct setting *row, struct number number, int64_t unit, int64_t *value)
{
    int64_t whole = number.numerator / number.denominator;
    int64_t part = number.numerator % number.denominator;
    if (whole > row->most / unit || (unit == 1 && number.denominator > 1))
        return false;
    *value = whole * unit + unit / number.denominator * part +
             unit % number.denominator * part / number.denominator;
    return *value >= row->least && *value <= row->most;
}

static bool parse_boolean(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (is_word(text, words[i])) {
            *value = i % 2 == 1;
            return true;
        }
    return false;
}

static bool parse_integer(const struct setting *row, const char *text, int64_t *value)
{
    if (row->takes_auto && is_word(text, "auto")) {
        *value = SETTING_AUTO;
        return true;
    }
    if (row->takes_none && is_word(text, "none")) {
        *value = 0;
        return true;
    }
    struct number number;
    return parse_number(text, &number) && !*number.unit && scale(row, number, 1, value);
}

static const struct unit *units_of(const struct setting *row)
{
    return row->type == SETTING_DURATION ? durations : sizes;
}

static bool parse_measure(const struct setting *row, const char *text, int64_t *value)
{
    struct number number;
    if (!parse_number(text, &number))
        return false;
    for (const struct unit *unit = units_of(row); unit->name; unit++)
        if (is_word(number.unit, unit->name))
            return scale(row, number, unit->amount, value);
    return false;
}

static bool parse_amount(const struct setting *row, const char *text, struct amount *amount)
{
    *amount = (struct amount){0};
    struct number number;
    if (!parse_number(text, &number) || strcmp(number.unit, "%") != 0)
        return parse_measure(row, text, &amount->bytes);
    amount->fraction = (double)number.numerator / (double)(100 * number.denominator);
    return amount->fraction > 0 && amount->fraction <= 1;
}

double setting_parse_number(const char *text)
{
    bool is_negative = *text == '-';
    struct number number;
    if (!parse_number(text + is_negative, &number) || *number.unit)
        return NAN;
    return (is_negative ? -1 : 1) * (double)number.numerator / (double)number.denominator;
}

static bool parse_bounded(const struct setting *row, const char *text, double *value)
{
    *value = setting_parse_number(text);
    return *value >= (double)row->least && *value <= (double)row->most;
}

static bool is_choice(const struct setting *row, const char *text)
{
    for (const char *choice = row->choices; *choice; choice += strspn(choice, ", ")) {
        size_t length = strcspn(choice, ",");
        if (length == strlen(text) && strncmp(choice, text, length) == 0)
            return true;
        choice += length;
    }
    return false;
}

/* A text field is left pointing at `text`. */
static bool parse(const struct setting *row, const char *text, void *field)
{
    switch (row->type) {
    case SETTING_BOOLEAN:
        return parse_boolean(text, field);
    case SETTING_INTEGER:
        return parse_integer(row, text, field);
    case SETTING_SIZE:
    case SETTING_DURATION:
        return parse_measure(row, text, field);
    case SETTING_AMOUNT:
        return parse_amount(row, text, field);
    case SETTING_NAME:
        *(const char **)field = text;
        return *text && !strpbrk(text, BLANKS);
    case SETTING_NUMBER:
        return parse_bounded(row, text, field);
    case SETTING_CHOICE:
        *(const char **)field = text;
        return is_choice(row, text);
    case SETTING_LIST:
        *(const char **)field = text;
        return true;
    case SETTING_PATH:
        *(const char **)field = text;
        /* Taken as it stands, "~/models" would make a folder named "~". */
        return *text != '~' && *text != '$';
    }
    return false;
}

static void print_measure(const struct setting *row, int64_t value, char text[SIZE_TEXT_CAPACITY])
{
    const struct unit *unit = units_of(row);
    while (unit->amount > 1 && (value < unit->amount || value % unit->amount))
        unit++;
    snprintf(text, SIZE_TEXT_CAPACITY, "%" PRId64 "%s", value / unit->amount, unit->name);
}

void setting_range(const struct setting *row, char range[SETTING_RANGE_CAPACITY])
{
    char least[SIZE_TEXT_CAPACITY];
    char most[SIZE_TEXT_CAPACITY];
    switch (row->type) {
    case SETTING_BOOLEAN:
        snprintf(range, SETTING_RANGE_CAPACITY, "true or false");
        break;
    case SETTING_INTEGER:
        snprintf(range, SETTING_RANGE_CAPACITY, "%s%sa whole number from %" PRId64 " to %" PRId64,
                 row->takes_auto ? "auto or " : "", row->takes_none ? "none or " : "", row->least,
                 row->most);
        break;
    case SETTING_SIZE:
    case SETTING_AMOUNT:
    case SETTING_DURATION:
        print_measure(row, row->least, least);
        print_measure(row, row->most, most);
        snprintf(range, SETTING_RANGE_CAPACITY, "%sa %s from %s to %s",
                 row->type == SETTING_AMOUNT ? "a percentage above 0% and up to 100%, or " : "",
                 row->type == SETTING_DURATION ? "time" : "size", least, most);
        break;
    case SETTING_NAME:
        snprintf(range, SETTING_RANGE_CAPACITY, "a name");
        break;
    case SETTING_NUMBER:
        snprintf(range, SETTING_RANGE_CAPACITY, "a number from %" PRId64 " to %" PRId64, row->least,
                 row->most);
        break;
    case SETTING_CHOICE:
        snprintf(range, SETTING_RANGE_CAPACITY, "one of %s", row->choices);
        break;
    case SETTING_LIST:
        snprintf(range, SETTING_RANGE_CAPACITY, "a list of words");
        break;
    case SETTING_PATH:
        snprintf(range, SETTING_RANGE_CAPACITY, "a path");
        break;
    }
}

static const char *hint_for(const struct setting *row)
{
    if (row->type == SETTING_SIZE || row->type == SETTING_AMOUNT)
        return " (sizes are written 4096, 64KiB, 1.5GiB or 2GB)";
    if (row->type == SETTING_PATH)
        return " (~ and variables are not expanded: write the path in full)";
    return "";
}

static covey_status refuse(const struct setting *row, const char *text)
{
    char range[SETTING_RANGE_CAPACITY];
    setting_range(row, range);
    return FAIL(COVEY_ERROR_SETTING, "%s must be %s, not \"%.64s\"%s", row->name, range, text,
                hint_for(row));
}

/* Leaves one comma between items, and no blanks around them. */
static void tidy_list(char *text)
{
    char *end = text;
    for (const char *item = text; *(item += strspn(item, "," BLANKS));) {
        size_t length = strcspn(item, ",");
        while (strchr(BLANKS, item[length - 1]))
            length--;
        if (end > text)
            *end++ = ',';
        end = (char *)memmove(end, item, length) + length;
        item += length;
    }
    *end = '\0';
}

/* A copy of the text in the spelling that covey_setting returns, or NULL without memory. */
static char *tidy_copy(const struct setting *row, const char *text)
{
    if (row->type == SETTING_PATH)
        return strdup(text);
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        length--;
    char *copy = strndup(text, length);
    if (!copy)
        return NULL;
    bool truth = false;
    if (row->type == SETTING_BOOLEAN && parse_boolean(copy, &truth)) {
        free(copy);
        return strdup(truth ? "true" : "false");
    }
    if (row->type == SETTING_LIST)
        tidy_list(copy);
    if (row->type == SETTING_INTEGER || row->type == SETTING_NAME || row->type == SETTING_CHOICE)
        for (size_t i = 0; i < length; i++)
            copy[i] = ascii_lower(copy[i]);
    return copy;
}

covey_status setting_store(const struct setting *row, const char *text, const char *origin,
                           void *object, struct setting_value *kept)
{
    struct settings unused;
    void *field = (char *)(object ? object : &unused) + row->offset;
    struct setting_value value = {.text = tidy_copy(row, text), .origin = strdup(origin)};
    covey_status status = COVEY_OK;
    if (!value.text || !value.origin)
        status = FAIL(COVEY_ERROR_MEMORY, "no memory for the setting %s", row->name);
    else if (!parse(row, value.text, field))
        status = refuse(row, text);
    if (!status && object) {
        struct setting_value outranked = *kept;
        *kept = value;
        value = outranked;
    }
    free(value.text);
    free(value.origin);
    return status;
}

covey_status setting_assign(struct settings *settings, const struct setting *row, const char *text,
                            const char *origin)
{
    return setting_store(row, text, origin, settings,
                         settings ? &settings->values[row - setting_table] : NULL);
}
