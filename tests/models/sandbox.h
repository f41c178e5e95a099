/* A temporary folder for a test to work in, and the warnings that it has caused. */
#ifndef TESTS_MODELS_SANDBOX_H
#define TESTS_MODELS_SANDBOX_H

#include <limits.h>

extern char sandbox[PATH_MAX];

/* Makes a new one the current folder, and the home. */
void sandbox_create(void);

/* The same for one that another process has made. */
void sandbox_enter(void);

void sandbox_remove(void);

void write_text(const char *path, const char *text);

/* Valid until the next call. */
const char *read_text(const char *path);

/* Between these two, standard error is collected. The text lasts as read_text's does. */
void warnings_begin(void);
const char *warnings_end(void);

/* Ends the collection, and checks that it is one line with these words. */
void expect_warning(const char *words);

#endif
