/* The text of a model file, which docs/models.md describes. */
#ifndef COVEY_BASE_MODEL_YAML_H
#define COVEY_BASE_MODEL_YAML_H

#include "base/model_table.h"

#include <stdio.h>

/* The largest time that a row can hold: thirty years. */
#define MOST_SAVED_NANOSECONDS 1e18

enum model_reading {
    MODELS_WHOLE,
    MODELS_DAMAGED,
    MODELS_FOREIGN /* Nothing says that it is damaged, so it must be left as it is. */
};

/* Fills an empty table with rows that have no stems, or else sets the error message. */
enum model_reading model_yaml_read(const char *name, const char *text, size_t size,
                                   struct model_table *table);

bool model_yaml_write(FILE *file, const struct model_table *table);

#endif
