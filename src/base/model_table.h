/* Timings as they are saved and sent between ranks, and how several of one thing become one. */
#ifndef COVEY_BASE_MODEL_TABLE_H
#define COVEY_BASE_MODEL_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    IMPLEMENTATION_NAME_CAPACITY = 32,
    MODEL_STEM_CAPACITY = 96,
    MOST_SAVED_ROWS = 512,
    MOST_SAVED_SAMPLES = 7
};

/* One implementation on one shape. Plain bytes. */
struct model_row {
    char stem[MODEL_STEM_CAPACITY]; /* Of its kernel's file name. */
    char implementation[IMPLEMENTATION_NAME_CAPACITY];
    uint64_t shape;
    uint64_t bytes;
    uint64_t flops; /* 0 for a kernel without a work function. */
    uint64_t nanoseconds;
    uint64_t samples; /* 0 says that a run had tasks of this shape, and timed none this way. */
    uint64_t sms;     /* Of the partition that it ran in, or 0. */
};

/* Zero is empty. */
struct model_table {
    struct model_row *rows;
    size_t count;
    size_t capacity;
};

/* False without memory. */
bool model_table_add(struct model_table *table, const struct model_row *row);
void model_table_free(struct model_table *table);

/* Sorts the rows, by stem first, and makes one of those that time the same thing. */
void model_table_merge(struct model_table *table);

/* What one kernel's file holds after a run: the run's `count` merged rows, and then the old ones
 * that they do not replace, up to MOST_SAVED_ROWS. False without memory. */
bool model_table_update(const struct model_table *old, const struct model_row *rows, size_t count,
                        struct model_table *result);

#endif
