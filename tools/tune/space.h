/* The settings that are tried, and their values. */
#ifndef TOOLS_TUNE_SPACE_H
#define TOOLS_TUNE_SPACE_H

#include "base/settings_trial.h"
#include "common/options.h"

#include <jansson.h>

enum { MOST_KNOBS = 20, MOST_VALUES = 16 };

/* What a job must have for a knob to matter. */
enum need { NEEDS_RANKS = 1, NEEDS_GPU = 2, NEEDS_NO_GPU = 4 };

struct knob {
    char name[SETTING_NAME_CAPACITY];
    unsigned needs;
    size_t value_count;
    const char *values[MOST_VALUES];
};

struct space {
    struct knob knobs[MOST_KNOBS]; /* The most promising first. */
    size_t knob_count;
    char text[TRIAL_CAPACITY]; /* Holds the values. */
    size_t text_size;
};

/* For each knob, its value's number from 1, or 0 for the command's own. Zero is the baseline. */
struct choice {
    unsigned char values[MOST_KNOBS];
};

/* From "section.key=a,b,c" each; without any, the usual knobs. `space` starts zeroed. */
outcome space_open(struct space *space, struct text_list tries);

/* Drops what cannot matter to the program that gave this report, or that its own sources would
 * outrank. What the user should know of that is added to `notes`. */
void space_narrow(struct space *space, const json_t *report, json_t *notes);

/* NULL where the choice leaves the knob alone. */
const char *choice_value(const struct space *space, const struct choice *choice, size_t knob);

size_t choice_size(const struct choice *choice);

/* "a.b=1 c.d=2", which is empty for the baseline. */
void choice_describe(const struct space *space, const struct choice *choice,
                     char text[TRIAL_CAPACITY]);

/* The trial that gives the choice's values and asks about the other knobs. */
void choice_trial(const struct space *space, const struct choice *choice, bool saves_models,
                  char text[TRIAL_CAPACITY]);

#endif
