/* One rank's settings, resolved from defaults, the file, the environment and the program.
 * A new setting is a field here and a row in settings_table.c. */
#ifndef COVEY_BASE_SETTINGS_H
#define COVEY_BASE_SETTINGS_H

#include <covey/status.h>

#define SETTING_AUTO (-1)

/* An amount of memory: `bytes` if that is not zero, else `fraction` of what there is. */
struct amount {
    int64_t bytes;
    double fraction;
};

struct setting_value {
    char *text;   /* As given, except that words are in lower case and booleans true or false. */
    char *origin; /* "default", "FILE:LINE", a variable's name, or "program". */
};

struct settings {
    struct {
        int64_t workers; /* Or SETTING_AUTO. */
        bool bind;
    } cpu;
    struct {
        int64_t devices; /* How many GPUs the rank takes, or SETTING_AUTO. */
        struct amount memory;
        int64_t streams;
        int64_t pipeline;
        int64_t prefetch;
    } cuda;
    struct {
        const char *policy;
        int64_t window;
        bool reproducible;
    } node;
    struct {
        const char *dir; /* Empty for the user's cache folder. */
        bool load;
        bool save;
    } models;
    struct {
        int64_t eager;
        int64_t credit;
        int64_t lookahead;
        int64_t chunk;
        const char *transport;
        const char *balancer;
        int64_t horizon; /* Like `batch`, in nanoseconds. */
        int64_t batch;
        struct amount cache;
    } cluster;
    struct {
        const char *file; /* Empty when tracing is off. */
    } trace;
    struct setting_value *values; /* Each setting's text and origin, in the table's order. */
};

struct settings_sources {
    const char *file_name; /* NULL without a file. */
    const char *file_text;
    size_t file_size;
    const char *host;
    int rank;
    int rank_count;
    const char *const *overrides; /* "section.key=value". */
    size_t override_count;
};

/* Reads a whole config file, within the size limit, into memory that the caller frees. */
covey_status settings_read_file(const char *name, char **text, size_t *size);

/* On failure nothing is left to free. */
covey_status settings_resolve(const struct settings_sources *sources, struct settings *settings);

/* Accepts a zeroed struct. */
void settings_free(struct settings *settings);

/* The value of "section.key" as text that `settings` owns. */
covey_status settings_text(const struct settings *settings, const char *name, const char **text);

/* For a setting that names something which the table cannot know of, and that does not exist. */
covey_status settings_refuse_name(const struct settings *settings, const char *name, int rank,
                                  const char *choices);

#endif
