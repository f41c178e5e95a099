/* Writing a file so that it appears whole or not at all. */
#ifndef APPS_COMMON_OUTPUT_H
#define APPS_COMMON_OUTPUT_H

#include "common/failure.h"
#include "draft.h"

struct output {
    const char *name;
    struct draft draft;
    int error; /* The errno of the first write that failed. */
};

/* Whether two names, either of which may be NULL, are of one file. */
bool output_would_replace(const char *name, const char *other);

/* Refuses a name, which may be NULL, of the standard output. */
outcome output_spare_json(const char *name);

/* Whether output_open would succeed. Leaves nothing behind, so call it before long work. */
outcome output_probe(const char *name);

/* As draft_open does. */
outcome output_open(struct output *output, const char *name);

/* A failure is reported by output_commit. */
void output_write(struct output *output, const void *bytes, size_t count);

/* Replaces the target or, on failure, leaves it alone. */
outcome output_commit(struct output *output);

#endif
