/* The section that describes contexts, whose settings are named "contexts.NAME.key". */
#ifndef COVEY_BASE_SETTINGS_CONTEXT_H
#define COVEY_BASE_SETTINGS_CONTEXT_H

#include "base/settings.h"

#define CONTEXT_SECTION "contexts"

bool context_is_name(const char *name);

/* Checks a context's name and, unless `settings` is NULL, gives it an entry. */
covey_status context_mention(struct settings *settings, const char *context);

/* Like settings_assign. */
covey_status context_assign(struct settings *settings, const char *name, const char *text,
                            const char *origin);

/* NULL, after setting an error, if it has not been given. */
const struct setting_value *context_value(const struct settings *settings, const char *name);

void context_free_settings(struct settings *settings);

#endif
