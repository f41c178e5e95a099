/* An app's output is a draft, whose failures get messages. */
#include "common/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static outcome refuse(const char *name, outcome result, int error)
{
    return FAILURE(result, "cannot write %s: %s", name, strerror(error));
}

static bool is_same(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

outcome output_open(struct output *output, const char *name)
{
    *output = (struct output){.name = name};
    int error = draft_open(&output->draft, name);
    return error ? refuse(name, OUTCOME_USAGE, error) : OUTCOME_OK;
}

/* A file is known by its inode or, until it exists, by its folder's and the name returned. */
static const char *identify(const char *name, struct stat *facts)
{
    if (stat(name, facts) == 0)
        return "";
    const char *slash = strrchr(name, '/');
    const char *last = slash ? slash + 1 : name;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(last - name), name);
    return *last && stat(folder, facts) == 0 ? last : NULL;
}

bool output_would_replace(const char *name, const char *other)
{
    struct stat first;
    struct stat second;
    const char *first_name = name ? identify(name, &first) : NULL;
    const char *second_name = other ? identify(other, &second) : NULL;
    return first_name && second_name && strcmp(first_name, second_name) == 0 &&
           is_same(&first, &second);
}

outcome output_probe(const char *name)
{
    int error = draft_probe(name);
    return error ? refuse(name, OUTCOME_USAGE, error) : OUTCOME_OK;
}

void output_write(struct output *output, const void *bytes, size_t count)
{
    if (!output->error && fwrite(bytes, 1, count, output->draft.file) != count)
        output->error = errno;
}

/* So that the result outlasts a crash of the host too. A pipe has nothing to synchronise. */
static int put_on_disk(const struct draft *draft)
{
    bool has_failed =
        fflush(draft->file) != 0 || (draft->name[0] && fsync(fileno(draft->file)) != 0);
    return has_failed ? errno : 0;
}

outcome output_commit(struct output *output)
{
    int error = output->error ? output->error : put_on_disk(&output->draft);
    if (error)
        draft_discard(&output->draft);
    else
        error = draft_commit(&output->draft);
    return error ? refuse(output->name, OUTCOME_FAILED, error) : OUTCOME_OK;
}

outcome output_spare_json(const char *name)
{
    if (name && is_standard_output(name))
        return FAILURE(OUTCOME_USAGE, "cannot write %s: with --json, only the report goes there",
                       name);
    return OUTCOME_OK;
}
