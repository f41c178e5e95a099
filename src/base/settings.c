/* Resolving a rank's settings: defaults, then the file, the environment and the program. */
#include "base/settings.h"
#include "base/settings_context.h"
#include "base/settings_custom.h"
#include "base/settings_file.h"
#include "base/settings_table.h"
#include "base/settings_trial.h"
#include "base/status.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE_PREFIX "COVEY_"

static covey_status apply_defaults(struct settings *settings)
{
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < setting_count && !status; i++)
        status =
            setting_assign(settings, &setting_table[i], setting_table[i].default_text, "default");
    return status;
}

covey_status settings_assign(struct settings *settings, const char *name, const char *text,
                             const char *origin)
{
    if (custom_is_name(name))
        return custom_assign(settings, name, text, origin);
    if (context_is_name(name))
        return context_assign(settings, name, text, origin);
    const struct setting *row = setting_find(name);
    return row ? setting_assign(settings, row, text, origin) : COVEY_ERROR_SETTING;
}

/* Whether a name that follows the prefix begins with a section's name and an underscore. */
static bool names_section(const char *name)
{
    char section[SETTING_NAME_CAPACITY] = "";
    size_t length = strcspn(name, "_=");
    if (name[length] != '_' || length >= sizeof section)
        return false;
    for (size_t i = 0; i < length; i++)
        section[i] = ascii_lower(name[i]);
    return setting_section(section, length) || strcmp(section, CUSTOM_SECTION) == 0 ||
           strcmp(section, CONTEXT_SECTION) == 0;
}

/* The name that a variable would have as a custom setting, or as a context's. */
static void name_of_variable(const char *variable, char name[SETTING_NAME_CAPACITY])
{
    snprintf(name, SETTING_NAME_CAPACITY, "%s", variable + strlen(VARIABLE_PREFIX));
    for (char *letter = name; *letter; letter++)
        *letter = ascii_lower(*letter);
    name[strcspn(name, "_")] = '.';
    if (context_is_name(name) && strchr(name, '_'))
        *strrchr(name, '_') = '.';
}

static covey_status assign_variable(struct settings *settings, const char *name, const char *text,
                                    const char *variable)
{
    covey_status status = settings_assign(settings, name, text, variable);
    return status ? FAIL(status, "environment variable %s: %s", variable, covey_error()) : COVEY_OK;
}

/* `assignment` is "NAME=value". */
static covey_status apply_variable(struct settings *settings, const char *assignment)
{
    const size_t prefix = strlen(VARIABLE_PREFIX);
    const char *equals = strchr(assignment, '=');
    if (!equals || strncmp(assignment, VARIABLE_PREFIX, prefix) != 0 ||
        !names_section(assignment + prefix))
        return COVEY_OK;
    char given[SETTING_NAME_CAPACITY];
    snprintf(given, sizeof given, "%.*s", (int)(equals - assignment), assignment);
    char name[SETTING_NAME_CAPACITY];
    name_of_variable(given, name);
    if (custom_is_name(name) || context_is_name(name))
        return assign_variable(settings, name, equals + 1, given);
    const struct setting *row = setting_nearest(given + prefix);
    char variable[SETTING_NAME_CAPACITY];
    setting_variable(row, variable);
    if (strcmp(given, variable) != 0)
        return FAIL(COVEY_ERROR_SETTING, "unknown environment variable %s; did you mean %s?", given,
                    variable);
    return assign_variable(settings, row->name, equals + 1, variable);
}

static covey_status assign_override(struct settings *settings, const char *override)
{
    const char *equals = strchr(override, '=');
    if (!equals)
        return FAIL(COVEY_ERROR_SETTING, "write it as section.key=value");
    const char *start = override + strspn(override, " ");
    const char *end = equals;
    while (end > start && end[-1] == ' ')
        end--;
    char name[SETTING_NAME_CAPACITY];
    snprintf(name, sizeof name, "%.*s", (int)(end - start), start);
    return settings_assign(settings, name, equals + 1 + strspn(equals + 1, " "), "program");
}

static covey_status apply_override(struct settings *settings, const char *override)
{
    if (!override)
        return FAIL(COVEY_ERROR_SETTING, "one of the program's settings is NULL");
    covey_status status = assign_override(settings, override);
    return status ? FAIL(status, "\"%.128s\": %s", override, covey_error()) : COVEY_OK;
}

covey_status settings_resolve(const struct settings_sources *sources, struct settings *settings)
{
    *settings = (struct settings){.values = calloc(setting_count, sizeof *settings->values)};
    if (!settings->values)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for the settings");
    covey_status status = apply_defaults(settings);
    if (!status)
        status = sources->file_name ? settings_apply_file(sources, settings)
                                    : settings_apply_trial(sources->trial, settings);
    for (char **variable = environ; variable && *variable && !status; variable++)
        status = apply_variable(settings, *variable);
    for (size_t i = 0; i < sources->override_count && !status; i++)
        status = apply_override(settings, sources->overrides[i]);
    if (status)
        settings_free(settings);
    return status;
}

void settings_free(struct settings *settings)
{
    for (size_t i = 0; settings->values && i < setting_count; i++) {
        free(settings->values[i].text);
        free(settings->values[i].origin);
    }
    free(settings->values);
    custom_free(settings);
    context_free_settings(settings);
    *settings = (struct settings){0};
}

const struct setting_value *settings_value(const struct settings *settings, const char *name)
{
    if (custom_is_name(name))
        return custom_value(settings, name);
    if (context_is_name(name))
        return context_value(settings, name);
    const struct setting *row = setting_find(name);
    return row ? &settings->values[row - setting_table] : NULL;
}

covey_status settings_text(const struct settings *settings, const char *name, const char **text)
{
    const struct setting_value *value = settings_value(settings, name);
    if (!value)
        return COVEY_ERROR_SETTING;
    *text = value->text;
    return COVEY_OK;
}

double settings_number(const struct settings *settings, const char *name)
{
    const struct setting_value *value = settings_value(settings, name);
    if (!value || custom_is_name(name) || context_is_name(name))
        return value ? setting_parse_number(value->text) : NAN;
    const struct setting *row = setting_find(name);
    const void *field = (const char *)settings + row->offset;
    switch (row->type) {
    case SETTING_BOOLEAN:
        return *(const bool *)field;
    case SETTING_INTEGER:
    case SETTING_SIZE:
        return *(const int64_t *)field == SETTING_AUTO ? NAN : (double)*(const int64_t *)field;
    case SETTING_AMOUNT: {
        const struct amount *amount = field;
        return amount->fraction > 0 ? NAN : (double)amount->bytes;
    }
    case SETTING_DURATION:
        return (double)*(const int64_t *)field / 1e9;
    case SETTING_NUMBER:
        return *(const double *)field;
    default:
        return NAN;
    }
}

covey_status settings_refuse_name(const struct settings *settings, const char *name, int rank,
                                  const char *choices)
{
    const struct setting_value *value = settings_value(settings, name);
    return FAIL(COVEY_ERROR_SETTING, "%s must be one of %s, not \"%.64s\" (from %s, on rank %d)",
                name, choices, value->text, value->origin, rank);
}
