/* Saved models on disk: a folder for each type of hardware, and in it a file for each kernel. */
#ifndef COVEY_BASE_MODEL_STORE_H
#define COVEY_BASE_MODEL_STORE_H

#include "base/model_table.h"

#include <limits.h>

/* `setting` is models.dir. False, with the error message set, if there is no such place. */
bool model_store_folder(const char *setting, const char *hardware, char folder[PATH_MAX]);

/* Kernels of different names get different stems. */
void model_store_stem(const char *kernel, char stem[MODEL_STEM_CAPACITY]);

/* Fills an empty table. A missing file has no rows; other trouble is worth a warning. Returns
 * whether the file is damaged. */
bool model_store_load(const char *folder, const char *stem, bool warns, struct model_table *table);

/* Brings merged rows into their kernels' files, or sets the error message. A file that it cannot
 * read costs a warning, unless the caller `has_warned` at loading. */
bool model_store_save(const char *folder, const struct model_table *table, bool has_warned);

#endif
