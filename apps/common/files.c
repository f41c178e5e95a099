/* Compares each file with those before it. */
#include "common/files.h"
#include "common/output.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

static outcome check_pair(struct named_file writer, struct named_file other)
{
    bool is_in_place = writer.use == FILE_RESULT && other.use == FILE_OPERAND;
    if (writer.use < FILE_RESULT || is_in_place || !output_would_replace(writer.name, other.name))
        return OUTCOME_OK;
    return FAILURE(OUTCOME_USAGE, "--%s would overwrite %s, which is also given as --%s",
                   writer.flag, other.name, other.flag);
}

outcome files_check(const struct files *files, struct named_file file)
{
    outcome result =
        files->prints_json && file.use >= FILE_RESULT ? output_spare_json(file.name) : OUTCOME_OK;
    for (size_t i = 0; i < files->count && !result; i++) {
        result = check_pair(file, files->items[i]);
        if (!result)
            result = check_pair(files->items[i], file);
    }
    return result;
}

outcome files_add_flags(struct files *files, const struct flag *table)
{
    for (const struct flag *flag = table; flag->name; flag++) {
        if (!flag->file || !*flag->text)
            continue;
        struct named_file file = {flag->name, *flag->text, flag->file};
        outcome result = files_check(files, file);
        if (result)
            return result;
        assert(files->count < MOST_FILES);
        files->items[files->count++] = file;
    }
    return OUTCOME_OK;
}

static bool ends_with(const char *name, size_t length, const char *ending)
{
    size_t count = strlen(ending);
    return length >= count && strncasecmp(name + length - count, ending, count) == 0;
}

bool has_extension(const char *name, const char *extension)
{
    size_t length = strlen(name);
    return ends_with(name, length, extension) ||
           (ends_with(name, length, ".gz") && ends_with(name, length - strlen(".gz"), extension));
}
