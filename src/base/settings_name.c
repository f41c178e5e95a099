/* Finding a setting by its name, and the nearest one for a name with a typo. */
#include "base/settings_table.h"
#include "base/status.h"

#include <stdio.h>
#include <string.h>

static char in_variable(char letter)
{
    if (letter == '.')
        return '_';
    return ascii_upper(letter);
}

static const char *key_of(const char *name)
{
    const char *separator = strpbrk(name, "._");
    return separator ? separator + 1 : name;
}

const struct setting *setting_nearest(const char *name)
{
    const struct setting *nearest = setting_table;
    size_t least = SIZE_MAX;
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        /* The key counts twice, so that a right key in a wrong section is recognised. */
        size_t distance =
            spelling_distance(name, row->name) + spelling_distance(key_of(name), key_of(row->name));
        if (distance < least) {
            least = distance;
            nearest = row;
        }
    }
    return nearest;
}

const struct setting *setting_find(const char *name)
{
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    set_error("unknown setting \"%.64s\"; did you mean %s?", name, setting_nearest(name)->name);
    return NULL;
}

const struct setting *setting_section(const char *section, size_t length)
{
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++)
        if (strcspn(row->name, ".") == length && strncmp(row->name, section, length) == 0)
            return row;
    return NULL;
}

bool setting_is_word(const char *text, size_t length)
{
    return length > 0 && length <= SETTING_LONGEST_WORD &&
           strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_") >= length;
}

void setting_variable(const struct setting *row, char variable[SETTING_NAME_CAPACITY])
{
    snprintf(variable, SETTING_NAME_CAPACITY, "COVEY_%s", row->name);
    for (char *letter = variable; *letter; letter++)
        *letter = in_variable(*letter);
}
