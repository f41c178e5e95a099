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
    bool is_on_trial; /* covey-tune has named it, and no later source has. */
};

/* A setting of the section "custom", which a policy declares and the table does not. */
struct custom_setting {
    struct custom_setting *next;
    struct setting_value value;
    bool is_declared;
    char name[];
};

enum { CONTEXT_KEYS = 6 };

/* One entry of the section "contexts". Texts are NULL, and numbers 0, unless they were given. */
struct context_settings {
    struct context_settings *next; /* In the order of their first mention. */
    const char *cpus;
    const char *gpus;
    int64_t streams;
    int64_t sms;
    const char *parent;
    const char *policy;
    struct setting_value values[CONTEXT_KEYS];
    char name[];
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
        bool clusters;
    } cuda;
    struct {
        const char *policy;
        int64_t window;
        int64_t window_memory;
        bool reproducible;
        const char *context; /* Empty for all the rank's workers. */
        const char *dump_signal;
        int64_t patience; /* Nanoseconds. */
    } node;
    struct {
        const char *scheduler;
        int64_t in_flight; /* Or SETTING_AUTO. */
        int64_t streams;
        int64_t slice; /* Like the rest, in nanoseconds. */
        int64_t hold;
        int64_t stuck;
    } queues;
    struct {
        const char *window;
        const char *mapper;
        const char *queue;
        const char *implementation;
        int64_t cpu_tasks; /* Like `gpu_tasks`: 0 for no bound, or SETTING_AUTO. */
        int64_t gpu_tasks;
        int64_t queue_time; /* Nanoseconds. */
        int64_t search;
        double transfer_weight;
        double caution;
        const char *kernels; /* Separated by commas. */
        bool spill;
        const char *library;
    } policy;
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
        const char *file; /* Like `graph`, empty if it is not wanted. */
        const char *graph;
    } trace;
    struct setting_value *values; /* Each setting's text and origin, in the table's order. */
    struct custom_setting *custom;
    struct context_settings *contexts;
};

struct settings_sources {
    const char *file_name; /* NULL without a file. */
    const char *file_text;
    size_t file_size;
    const char *host;
    int rank;
    int rank_count;
    const char *trial;            /* See settings_trial.h. May be NULL. */
    const char *const *overrides; /* "section.key=value". */
    size_t override_count;
};

/* Reads a whole config file, within the size limit, into memory that the caller frees. */
covey_status settings_read_file(const char *name, char **text, size_t *size);

/* On failure nothing is left to free. */
covey_status settings_resolve(const struct settings_sources *sources, struct settings *settings);

/* Accepts a zeroed struct. */
void settings_free(struct settings *settings);

/* Checks a value and, unless `settings` is NULL, stores it. The caller adds the place to errors. */
covey_status settings_assign(struct settings *settings, const char *name, const char *text,
                             const char *origin);

/* The value of "section.key" as text that `settings` owns. */
covey_status settings_text(const struct settings *settings, const char *name, const char **text);

/* NULL if there is no such setting. */
const struct setting_value *settings_value(const struct settings *settings, const char *name);

/* In seconds for a time. NaN if there is no such setting, or its value is no number. */
double settings_number(const struct settings *settings, const char *name);

/* `declarations` are a covey_policy's `settings`. Adds their defaults, and refuses a value that
 * is not the number that it should be. */
covey_status settings_declare_custom(struct settings *settings, const char *policy,
                                     const char *const *declarations);

/* Refuses any custom setting that no policy has declared. */
covey_status settings_check_custom(const struct settings *settings, const char *policy);

/* For a setting that names something which the table cannot know of, and that does not exist. */
covey_status settings_refuse_name(const struct settings *settings, const char *name, int rank,
                                  const char *choices);

#endif
