/* Resolving settings in tests, and asserting on the outcome. */
#include "settings/resolve.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct settings latest;

struct settings_sources from_file(const char *text)
{
    return (struct settings_sources){.file_name = "covey.yaml",
                                     .file_text = text,
                                     .file_size = strlen(text),
                                     .host = "node07.cluster.example"};
}

struct settings_sources from_override(const char *const *override)
{
    return (struct settings_sources){.overrides = override, .override_count = 1};
}

const struct settings *resolved(struct settings_sources sources)
{
    settings_free(&latest);
    if (settings_resolve(&sources, &latest))
        fail_msg("%s", covey_error());
    return &latest;
}

void assert_refused(struct settings_sources sources, const char *start, const char *part)
{
    struct settings settings;
    if (settings_resolve(&sources, &settings) != COVEY_ERROR_SETTING)
        fail_msg("no setting error; expected: %s ... %s", start, part);
    assert_null(settings.values);
    if (strncmp(covey_error(), start, strlen(start)) != 0 || !strstr(covey_error(), part))
        fail_msg("expected: %s ... %s\n     got: %s", start, part, covey_error());
}

const struct setting_value *value_of(const struct settings *settings, const char *name)
{
    const struct setting *row = setting_find(name);
    assert_non_null(row);
    return &settings->values[row - setting_table];
}

int reset(void **state)
{
    (void)state;
    settings_free(&latest);
    for (size_t i = 0; environ[i];) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(environ[i], "="), environ[i]);
        if (strncmp(name, "COVEY_", strlen("COVEY_")) == 0)
            unsetenv(name);
        else
            i++;
    }
    return 0;
}
