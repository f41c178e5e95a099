/* The config file that tuning leaves: the command's own, with the winner's settings in it. */
#ifndef TOOLS_TUNE_CONFIG_H
#define TOOLS_TUNE_CONFIG_H

#include "base/settings_yaml.h"
#include "tune/space.h"

/* Zero stands for a command without a config file. */
struct config {
    struct document document;
};

/* Reads the file that a report names, which must be here just as the command found it. The report
 * must outlive the config. */
outcome config_read(struct config *config, const json_t *report);
void config_free(struct config *config);

/* Replaces the file, whole or not at all. Each line of `comment` goes at its top. */
outcome config_write(const struct config *config, const struct space *space,
                     const struct choice *choice, const char *comment, const char *name);

#endif
