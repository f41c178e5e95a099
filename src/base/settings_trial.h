/* How covey-tune puts settings on trial in a program, and hears how they did.
 *
 * A trial is a list of "section.key=value", or of bare names to ask about. Its values rank as those
 * at the top level of the config file do, which is where the winner will be written. */
#ifndef COVEY_BASE_SETTINGS_TRIAL_H
#define COVEY_BASE_SETTINGS_TRIAL_H

#include "base/settings_table.h"

/* Open MPI passes to other hosts only the variables that begin so. Other launchers pass all. */
#define TRIAL_VARIABLE "OMPI_COVEY_TRIAL"
#define TRIAL_SEPARATOR ";"

/* A JSON object follows it, on rank 0's standard error. The number is the format's version. */
#define TRIAL_MARKER "covey-trial-1 "

enum { TRIAL_CAPACITY = 2048, MOST_TRIAL_ITEMS = 32 };

struct trial_item {
    char name[SETTING_NAME_CAPACITY];
    char value[TRIAL_CAPACITY];
    bool has_value;
};

/* Takes the first item off a trial. False at its end. */
bool trial_next(const char **trial, struct trial_item *item);

/* Assigns the values, and marks every setting that the trial names. Accepts NULL. */
covey_status settings_apply_trial(const char *trial, struct settings *settings);

/* Tells whether two programs have read the same config file. */
uint32_t trial_hash(const char *text, size_t size);

#endif
