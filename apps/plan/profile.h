/* What each step of a search costs on each kind of device, and its file. Times are microseconds. */
#ifndef APPS_PLAN_PROFILE_H
#define APPS_PLAN_PROFILE_H

#include "plan/setup.h"
#include "search/trial.h"

/* A search may have thousands of rounds, and not the same ones on every device. So rounds are added
 * up in groups, by their kind of step and by how many octal digits count their frontier's arcs. */
enum { SIZES = 16, GROUPS = STEP_KINDS * SIZES };

enum { MOST_KINDS = 16 };

struct link {
    double latency;
    double bytes_per_us; /* 0 if it is not known. */
};

/* Each figure is the sum over the group's rounds in the mean search. */
struct group {
    double rounds;
    double join; /* From the end of the steps until the next round's can begin. */
    double found_bytes[MOST_SEGMENTS];
    double steps[METHODS][MOST_SEGMENTS];
};

/* Of all devices with one name. */
struct timings {
    struct device device; /* The first of them. */
    double task; /* An empty task, timed as a step is: from submission until it is known to have
                    ended. */
    struct link link; /* Between a GPU and its host. */
    struct group groups[GROUPS];
};

/* Mostly untouched pages, so take it from calloc. */
struct profile {
    struct setup setup;
    char sources[SOURCES_CAPACITY];
    struct link network;
    size_t kind_count;
    struct timings *kinds[MOST_KINDS];
    double segment_bytes[MOST_SEGMENTS]; /* On a GPU. */
    double result_bytes[MOST_SEGMENTS];
};

static inline enum step_kind group_kind(size_t group)
{
    return (enum step_kind)(group / SIZES);
}

static inline double link_time(struct link link, double transfers, double bytes)
{
    return transfers * link.latency + bytes / link.bytes_per_us;
}

/* Whether steps of this kind have this method on the device. */
bool device_has_method(const struct device *device, enum step_kind kind, enum method method);

/* The position among `kinds`, or kind_count. */
size_t profile_find(const struct profile *profile, const char *name);

/* Whether any kind of device had rounds in it. */
bool profile_has_group(const struct profile *profile, size_t index);

/* Adds empty timings for each of its own devices' names. */
outcome profile_add_kinds(struct profile *profile);

/* Reads files that must belong together. The setup is the first one's, and where several have the
 * network or a kind of device, the earliest counts. Free the result even after a failure. */
outcome profile_read(const char *const *names, size_t count, struct profile **profile);

outcome profile_save(const struct profile *profile, const char *name);

/* Accepts NULL. */
void profile_free(struct profile *profile);

#endif
