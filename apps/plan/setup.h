/* What a profile was taken of, or a plan made for: a search, a graph and a job's devices. */
#ifndef APPS_PLAN_SETUP_H
#define APPS_PLAN_SETUP_H

#include "plan/document.h"

#include <covey/types.h>

enum { MOST_SEGMENTS = 4096, MOST_DEVICES = 1024, MOST_CORES = 4096, MOST_GPUS = 31 };
enum { NAME_CAPACITY = 256 };

/* Of any number of bytes or microseconds. Sums of them stay finite. */
#define LARGEST_FIGURE 1e15

/* The keys of a setup, in the top mapping of its file. */
#define SETUP_KEYS "algorithm|graph|segments|ranks|devices"

struct subject {
    char algorithm[16];
    char fingerprint[17];
    size_t vertices;
    size_t edges;
    size_t segments;
};

/* A GPU, or all the CPU workers of a rank. */
struct device {
    char name[NAME_CAPACITY];
    int rank;
    covey_memory memory;
    size_t cores; /* 1 for a GPU. */
    size_t bytes; /* Of a GPU: its room for segments. In a plan, what they need. */
};

struct machine {
    size_t ranks;
    size_t count;
    struct device devices[MOST_DEVICES];
};

struct setup {
    struct subject subject;
    struct machine machine;
};

/* NULL if there is none. */
const struct device *machine_find(const struct machine *machine, int rank, covey_memory memory);

/* The first rank without a device, or COVEY_NO_RANK. */
int machine_empty_rank(const struct machine *machine);

/* Each refuses `subject`, which the file `name` states, if it differs from that of `other_name`. */
outcome subject_check_algorithm(const struct subject *subject, const char *name,
                                const char *algorithm, const char *other_name);
outcome subject_check(const struct subject *subject, const char *name, const struct subject *other,
                      const char *other_name);

void setup_read(struct value root, struct setup *setup);
json_t *setup_tree(const struct setup *setup, const char *version_key, int version);

/* The keys `rank` and `gpu`, which say where a device or a segment is. */
void location_read(struct value mapping, size_t ranks, int *rank, covey_memory *memory);
json_t *location_tree(int rank, covey_memory memory);

#endif
