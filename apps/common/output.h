/* Writing a file so that it appears whole or not at all. */
#ifndef APPS_COMMON_OUTPUT_H
#define APPS_COMMON_OUTPUT_H

#include "common/failure.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct output {
    const char *name;
    char target[PATH_MAX]; /* `name`, with links followed. */
    char temporary[PATH_MAX];
    FILE *file;
    int error; /* The errno of the first write that failed. */
};

/* Whether two names, either of which may be NULL, are of one file. */
bool output_would_replace(const char *name, const char *other);

/* Whether output_open would succeed. Leaves nothing behind, so call it before long work. */
outcome output_probe(const char *name);

/* Creates a temporary file beside the target. */
outcome output_open(struct output *output, const char *name);

/* A failure is reported by output_commit. */
void output_write(struct output *output, const void *bytes, size_t count);

/* Replaces the target or, on failure, removes the temporary file and leaves the target alone. */
outcome output_commit(struct output *output);

#endif
