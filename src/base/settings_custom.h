/* The section whose settings a policy declares. Any key is kept until the policy is known. */
#ifndef COVEY_BASE_SETTINGS_CUSTOM_H
#define COVEY_BASE_SETTINGS_CUSTOM_H

#include "base/settings.h"

#define CUSTOM_SECTION "custom"

bool custom_is_name(const char *name);

/* Like settings_assign. */
covey_status custom_assign(struct settings *settings, const char *name, const char *text,
                           const char *origin);

/* NULL, after setting an error, if it has been neither given nor declared. */
const struct setting_value *custom_value(const struct settings *settings, const char *name);

void custom_free(struct settings *settings);

#endif
