/* Keeps the custom settings as text, and checks them against what a policy declares. */
#include "base/settings_custom.h"
#include "base/settings_table.h"
#include "base/status.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX CUSTOM_SECTION "."

enum { MOST_CUSTOM_SETTINGS = 256 };

bool custom_is_name(const char *name)
{
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0;
}

static bool is_key(const char *key)
{
    return setting_is_word(key, strlen(key));
}

static struct custom_setting *find(const struct settings *settings, const char *name)
{
    struct custom_setting *setting = settings->custom;
    while (setting && strcmp(setting->name, name) != 0)
        setting = setting->next;
    return setting;
}

static int count(const struct settings *settings)
{
    int total = 0;
    for (const struct custom_setting *setting = settings->custom; setting; setting = setting->next)
        total++;
    return total;
}

static struct custom_setting *add(struct settings *settings, const char *name)
{
    size_t size = strlen(name) + 1;
    struct custom_setting *setting = calloc(1, sizeof *setting + size);
    if (!setting)
        return NULL;
    memcpy(setting->name, name, size);
    setting->next = settings->custom;
    settings->custom = setting;
    return setting;
}

covey_status custom_assign(struct settings *settings, const char *name, const char *text,
                           const char *origin)
{
    if (!is_key(name + strlen(PREFIX)))
        return FAIL(COVEY_ERROR_SETTING,
                    "the key of \"%.64s\" must be 1 to %d lower-case letters, digits and "
                    "underscores",
                    name, SETTING_LONGEST_WORD);
    if (!settings)
        return COVEY_OK;
    struct custom_setting *setting = find(settings, name);
    if (!setting && count(settings) == MOST_CUSTOM_SETTINGS)
        return FAIL(COVEY_ERROR_SETTING, "more than the limit of %d custom settings",
                    MOST_CUSTOM_SETTINGS);
    setting = setting ? setting : add(settings, name);
    if (setting) {
        free(setting->value.text);
        free(setting->value.origin);
        setting->value = (struct setting_value){.text = strdup(text), .origin = strdup(origin)};
    }
    if (!setting || !setting->value.text || !setting->value.origin)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for the setting %s", name);
    return COVEY_OK;
}

const struct setting_value *custom_value(const struct settings *settings, const char *name)
{
    const struct custom_setting *setting = find(settings, name);
    return setting ? &setting->value : FAIL(NULL, "the policy has no setting \"%.64s\"", name);
}

void custom_free(struct settings *settings)
{
    while (settings->custom) {
        struct custom_setting *setting = settings->custom;
        settings->custom = setting->next;
        free(setting->value.text);
        free(setting->value.origin);
        free(setting);
    }
}

static covey_status declare(struct settings *settings, const char *policy, const char *declaration)
{
    const char *equals = strchr(declaration, '=');
    char name[SETTING_NAME_CAPACITY];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(declaration, "="), declaration);
    if (!equals || !custom_is_name(name) || !is_key(name + strlen(PREFIX)))
        return FAIL(COVEY_ERROR_ARGUMENT,
                    "policy \"%.64s\" declares \"%.64s\": write it as " PREFIX
                    "key=default, with a lower-case key",
                    policy, declaration);
    covey_status status =
        find(settings, name) ? COVEY_OK : custom_assign(settings, name, equals + 1, "default");
    struct custom_setting *setting = find(settings, name);
    if (status || !setting)
        return status;
    setting->is_declared = true;
    if (!isnan(setting_parse_number(equals + 1)) &&
        isnan(setting_parse_number(setting->value.text)))
        return FAIL(COVEY_ERROR_SETTING, "%s must be a number, not \"%.64s\" (from %s)", name,
                    setting->value.text, setting->value.origin);
    return COVEY_OK;
}

static covey_status refuse_undeclared(const struct settings *settings, const char *policy,
                                      const struct custom_setting *stray)
{
    const char *nearest = NULL;
    for (const struct custom_setting *other = settings->custom; other; other = other->next)
        if (other->is_declared && (!nearest || spelling_distance(stray->name, other->name) <
                                                   spelling_distance(stray->name, nearest)))
            nearest = other->name;
    set_error("policy \"%.64s\" has no setting %s (from %s)", policy, stray->name,
              stray->value.origin);
    if (nearest)
        set_error("%s; did you mean %s?", covey_error(), nearest);
    return COVEY_ERROR_SETTING;
}

covey_status settings_declare_custom(struct settings *settings, const char *policy,
                                     const char *const *declarations)
{
    for (; declarations && *declarations; declarations++) {
        covey_status status = declare(settings, policy, *declarations);
        if (status)
            return status;
    }
    return COVEY_OK;
}

covey_status settings_check_custom(const struct settings *settings, const char *policy)
{
    for (const struct custom_setting *setting = settings->custom; setting; setting = setting->next)
        if (!setting->is_declared)
            return refuse_undeclared(settings, policy, setting);
    return COVEY_OK;
}
