/* Writes a temporary file and renames it over the target. */
#include "common/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static outcome refuse(const struct output *output, outcome result, int error)
{
    return FAILURE(result, "cannot write %s: %s", output->name, strerror(error));
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool is_same(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* Finds the file to replace, and the permissions that its replacement gets. */
static outcome find_target(struct output *output, mode_t *mode)
{
    struct stat facts;
    if (stat(output->name, &facts) != 0) {
        if (errno != ENOENT)
            return refuse(output, OUTCOME_USAGE, errno);
        snprintf(output->target, sizeof output->target, "%s", output->name);
        *mode = default_mode();
        return OUTCOME_OK;
    }
    /* Renaming over a device or a pipe would destroy it. */
    if (!S_ISREG(facts.st_mode))
        return FAILURE(OUTCOME_USAGE, "cannot write %s: not a regular file", output->name);
    struct stat report;
    if (fstat(STDOUT_FILENO, &report) == 0 && is_same(&facts, &report))
        return FAILURE(OUTCOME_USAGE, "cannot write %s: the report goes there", output->name);
    if (access(output->name, W_OK) != 0 || !realpath(output->name, output->target))
        return refuse(output, OUTCOME_USAGE, errno);
    *mode = facts.st_mode & 0777;
    return OUTCOME_OK;
}

outcome output_open(struct output *output, const char *name)
{
    *output = (struct output){.name = name};
    mode_t mode = 0;
    outcome result = find_target(output, &mode);
    if (result)
        return result;
    if (snprintf(output->temporary, PATH_MAX, "%s.XXXXXX", output->target) >= PATH_MAX)
        return refuse(output, OUTCOME_USAGE, ENAMETOOLONG);
    int descriptor = mkstemp(output->temporary);
    if (descriptor < 0)
        return refuse(output, OUTCOME_USAGE, errno);
    /* Some file systems have no permissions, and the data matters more. */
    (void)fchmod(descriptor, mode);
    output->file = fdopen(descriptor, "wb");
    if (!output->file) {
        close(descriptor);
        unlink(output->temporary);
        return OUT_OF_MEMORY();
    }
    return OUTCOME_OK;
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
    struct output output;
    outcome result = output_open(&output, name);
    if (result)
        return result;
    fclose(output.file);
    unlink(output.temporary);
    return OUTCOME_OK;
}

void output_write(struct output *output, const void *bytes, size_t count)
{
    if (!output->error && fwrite(bytes, 1, count, output->file) != count)
        output->error = errno;
}

outcome output_commit(struct output *output)
{
    int error = output->error;
    if (!error && (fflush(output->file) != 0 || fsync(fileno(output->file)) != 0))
        error = errno;
    if (fclose(output->file) != 0 && !error)
        error = errno;
    if (!error && rename(output->temporary, output->target) != 0)
        error = errno;
    if (!error)
        return OUTCOME_OK;
    unlink(output->temporary);
    return refuse(output, OUTCOME_FAILED, error);
}
