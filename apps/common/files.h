/* The files that a run reads and writes, so that no output replaces another of them. */
#ifndef APPS_COMMON_FILES_H
#define APPS_COMMON_FILES_H

#include "common/options.h"

enum { MOST_FILES = 16 };

/* Start it zeroed. The strings are not copied. */
struct files {
    struct named_file {
        const char *flag;
        const char *name;
        enum file_use use;
    } items[MOST_FILES];
    size_t count;
    bool prints_json;
};

/* Adds the files that parsed flags name. */
outcome files_add_flags(struct files *files, const struct flag *table);

/* Whether the files so far would all survive this one's use, and it theirs. */
outcome files_check(const struct files *files, struct named_file file);

/* Whether a file's name ends in `extension`, in any case, or in that and ".gz". */
bool has_extension(const char *name, const char *extension);

#endif
