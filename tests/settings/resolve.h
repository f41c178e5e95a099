/* Resolving settings in tests, and asserting on the outcome. */
#ifndef COVEY_TESTS_SETTINGS_RESOLVE_H
#define COVEY_TESTS_SETTINGS_RESOLVE_H

#include "base/settings_table.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Rank 0 on node07.cluster.example, with `text` as covey.yaml. */
struct settings_sources from_file(const char *text);
struct settings_sources from_override(const char *const *override);

/* Asserts success. The result lives until the next call, or the end of the test. */
const struct settings *resolved(struct settings_sources sources);

/* Asserts a setting error whose message begins with `start` and contains `part`. */
void assert_refused(struct settings_sources sources, const char *start, const char *part);

const struct setting_value *value_of(const struct settings *settings, const char *name);

/* Frees the last result and removes every COVEY_ variable. */
int reset(void **state);

#define SETTINGS_TEST(function) cmocka_unit_test_setup_teardown(function, reset, reset)

#endif
