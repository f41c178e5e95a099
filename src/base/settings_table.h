/* The table that declares each setting, and the reading of a value against its row. */
#ifndef COVEY_BASE_SETTINGS_TABLE_H
#define COVEY_BASE_SETTINGS_TABLE_H

#include "base/settings.h"
#include "spelling.h"

enum { SETTING_NAME_CAPACITY = 64, SETTING_RANGE_CAPACITY = 128 };

/* Well short of SETTING_NAME_CAPACITY, so that a name which was cut there is refused. */
enum { SETTING_LONGEST_WORD = 40 };

enum setting_type {
    SETTING_BOOLEAN,
    SETTING_INTEGER,
    SETTING_SIZE,     /* Bytes, with an optional unit. */
    SETTING_AMOUNT,   /* A size or a percentage. */
    SETTING_DURATION, /* Nanoseconds, written with a unit. */
    SETTING_NUMBER,   /* A double, which may have a fraction. */
    SETTING_NAME,
    SETTING_CHOICE,
    SETTING_LIST, /* Of words. */
    SETTING_PATH
};

struct setting {
    const char *name; /* "section.key". */
    size_t offset;    /* Of its field in struct settings. */
    enum setting_type type;
    bool takes_auto; /* An integer that may be "auto", for SETTING_AUTO. */
    bool takes_none; /* An integer that may be "none", for 0. */
    int64_t least;
    int64_t most;
    const char *choices; /* Separated by ", ". */
    const char *default_text;
    const char *help;
};

extern const struct setting setting_table[];
extern const size_t setting_count;

/* The keys of each context, named "contexts.NAME.key". Their fields are in context_settings. */
extern const struct setting context_table[CONTEXT_KEYS];

/* The row with this name, or NULL after setting an error that suggests another. */
const struct setting *setting_find(const char *name);

/* The row that was most likely meant by a name, a bare key or a variable without its COVEY_. */
const struct setting *setting_nearest(const char *name);

/* The first row of the section whose name is the first `length` bytes of `section`, or NULL. */
const struct setting *setting_section(const char *section, size_t length);

/* Whether a part of a name that the user chooses can be spelled as an environment variable too. */
bool setting_is_word(const char *text, size_t length);

/* The row's environment variable. */
void setting_variable(const struct setting *row, char variable[SETTING_NAME_CAPACITY]);

/* What the row accepts, in words that follow "must be". */
void setting_range(const struct setting *row, char range[SETTING_RANGE_CAPACITY]);

/* Checks a value and, unless `object` is NULL, stores it there and its text in `kept`. The caller
 * adds the place to errors. */
covey_status setting_store(const struct setting *row, const char *text, const char *origin,
                           void *object, struct setting_value *kept);

/* The same for a row of setting_table. */
covey_status setting_assign(struct settings *settings, const struct setting *row, const char *text,
                            const char *origin);

/* A decimal number with an optional minus sign, or NaN. */
double setting_parse_number(const char *text);

#endif
