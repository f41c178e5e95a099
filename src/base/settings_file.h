/* The config file's part in resolving settings. */
#ifndef COVEY_BASE_SETTINGS_FILE_H
#define COVEY_BASE_SETTINGS_FILE_H

#include "base/settings.h"

/* Checks the whole file, and assigns what applies to this host and rank, with any trial
 * before the exceptions. Without a trial `settings` may be NULL, to check only. */
covey_status settings_apply_file(const struct settings_sources *sources, struct settings *settings);

#endif
